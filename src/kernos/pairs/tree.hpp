// A k-d tree over the points that rows may pair with. It finds the nearest ones where cells cannot:
// for a row that lies far from all of them.
#pragma once

#include <span>

#include "kernos/pairs/device_points.hpp"

namespace kernos::pairs {

inline constexpr int most_tree_dimensions = 5;

// The box around a run of the tree's order. Node n has the halves 2 n and 2 n + 1, from the root 1.
struct TreeNode {
  std::array<double, most_tree_dimensions> centre, reach;
  int first, last;

  KERNOS_INLINE bool is_leaf() const { return last - first <= 16; }
};

template <class Real>
struct TreeView {
  const TreeNode* nodes;
  const int* order;
  const Real* coordinates;
  std::int64_t stride;
  int dimensions;
  Metric metric;
  BoxImages<double> box;
  bool is_tilted;
  TiltedImages<double, true> tilted;
  double slack;  // what rounding can take off a difference across the cell

  // No point of the node comes out nearer to that one.
  KERNOS_INLINE double least_distance(int point, const TreeNode& node) const {
    using enum MetricKind;
    const auto apart = [&](int axis) {
      return static_cast<double>(coordinates[axis * stride + point]) - node.centre[axis];
    };
    const auto gap_along = [&](int axis) {
      const double near = axis < 3 ? box.wrap(apart(axis), axis) : apart(axis);
      return is_tilted ? node.reach[axis]
                       : std::max(std::abs(near) - node.reach[axis] - slack, 0.0);
    };
    double largest = 0;
    for (int axis = 0; axis < dimensions; ++axis) largest = std::max(largest, gap_along(axis));
    double total = 0;
    for (int axis = 0; axis < dimensions && largest > 0; ++axis) {
      const double gap = gap_along(axis);
      total += metric.kind == minkowski ? General<double>::raised(gap / largest, metric.power)
                                        : gap * (metric.kind == cityblock ? 1 : gap);
    }
    if (metric.kind == chebyshev) total = largest;
    if (metric.kind == minkowski)
      total = largest * General<double>::raised(total, 1 / metric.power);
    if (metric.kind == euclidean) total = std::sqrt(total);
    if (metric.kind == angle) total = General<double>::angle_of(total);
    if (metric.kind == cosine || metric.kind == correlation) total /= 2;
    // A tilted cell bounds by the ball around the box.
    if (is_tilted) total = std::sqrt(tilted({apart(0), apart(1), apart(2)})) - total - slack;
    return total * (1 - 64 * static_cast<double>(std::numeric_limits<Real>::epsilon()));
  }

  // Calls visit(number) for every point that may be within limit(), nearer halves first.
  template <class Limit, class Visit>
  KERNOS_INLINE void visit_near(int point, const Limit& limit, const Visit& visit) const {
    std::array<int, 32> waiting{1};
    std::array<double, 32> distances{};
    for (int size = 1; size > 0;) {
      const int number = waiting[--size];
      if (distances[size] > limit()) continue;
      const TreeNode& node = nodes[number];
      for (int k = node.first; k < node.last && node.is_leaf(); ++k) visit(order[k]);
      if (node.is_leaf()) continue;
      const std::array<double, 2> halves{least_distance(point, nodes[2 * number]),
                                         least_distance(point, nodes[2 * number + 1])};
      const int nearer = halves[1] < halves[0] ? 1 : 0;
      for (const int half : {1 - nearer, nearer}) {
        waiting[size] = 2 * number + half;
        distances[size++] = halves[half];
      }
    }
  }
};

template <class Real>
class KdTree {
 public:
  // It is built on the host, from the coordinates as the kernels see them.
  explicit KdTree(const DevicePoints<Real>& points) : dimensions_(points.stored_axes()) {
    const Lattice& lattice = points.lattice;
    const std::vector<Real> coordinates = to_host(points.coordinates);
    std::vector<Entry> entries;
    double size = 0;
    for (int k = 0; k < points.count(); ++k) {
      Entry entry{{}, k};
      for (int axis = 0; axis < dimensions_; ++axis)
        entry.at[axis] = static_cast<double>(coordinates[axis * points.stride() + k]);
      const Vector3 place{entry.at[0], entry.at[1], entry.at[2]};
      for (int period = 0; period < lattice.rank; ++period) {
        size = std::max(size, norm(place) + norm(lattice.basis[period]));
        for (int axis = 0; axis < 3; ++axis)
          entry.at[axis] -=
              std::round(dot(place, lattice.duals[period])) * lattice.basis[period][axis];
      }
      if (k >= points.pairs.column_base()) entries.push_back(entry);
    }
    std::vector<TreeNode> nodes;
    split(entries, 0, static_cast<int>(entries.size()), 1, nodes);
    std::vector<int> order(entries.size());
    std::ranges::transform(entries, order.begin(), &Entry::number);
    nodes_ = to_device("kernos::pairs::tree_nodes", nodes);
    order_ = to_device("kernos::pairs::tree_order", order);
    view_ = {nodes_.data(),
             order_.data(),
             points.coordinates.data(),
             points.stride(),
             dimensions_,
             points.metric,
             box_images<double>(lattice.box_lengths().value_or(Vector3{})),
             !lattice.box_lengths(),
             tilted_images<double, true>(lattice),
             32 * static_cast<double>(std::numeric_limits<Real>::epsilon()) * size};
  }

  const TreeView<Real>& view() const { return view_; }

 private:
  struct Entry {
    std::array<double, most_tree_dimensions> at;
    int number;
  };

  // At the median of the widest axis.
  void split(std::vector<Entry>& entries, int first, int last, std::size_t number,
             std::vector<TreeNode>& nodes) const {
    const std::span own(entries.begin() + first, entries.begin() + last);
    TreeNode node{{}, {}, first, last};
    for (int axis = 0; axis < dimensions_; ++axis) {
      const auto [low, high] =
          std::ranges::minmax(own, {}, [axis](const Entry& entry) { return entry.at[axis]; });
      node.centre[axis] = (low.at[axis] + high.at[axis]) / 2;
      node.reach[axis] = (high.at[axis] - low.at[axis]) / 2 + 1e-15 * std::abs(node.centre[axis]);
    }
    nodes.resize(std::max(nodes.size(), number + 1));
    nodes[number] = node;
    if (node.is_leaf()) return;
    const auto widest = std::ranges::max_element(node.reach) - node.reach.begin();
    const int middle = first + (last - first) / 2;
    std::ranges::nth_element(own, own.begin() + (middle - first), {},
                             [widest](const Entry& entry) { return entry.at[widest]; });
    split(entries, first, middle, 2 * number, nodes);
    split(entries, middle, last, 2 * number + 1, nodes);
  }

  int dimensions_;
  Array<TreeNode> nodes_;
  Array<int> order_;
  TreeView<Real> view_{};
};

}  // namespace kernos::pairs
