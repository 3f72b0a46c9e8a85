#include "kernos/diffusion/accounts.hpp"

namespace kernos::diffusion {
namespace {

// Of a wall that has a surface's condition.
template <class Real>
KERNOS_INLINE bool is_surface(const ModelView<Real>& model, const Crossing& border) {
  return border.condition >= condition_of_label(0) && border.condition < condition_of_opening(0) &&
         !model.medium.is_held({0, border.label});
}

// Sums: the value, the area by the cells' labels, and the two flows.
using BodySums = Reduction<4, 2>;

template <class Real>
KERNOS_INLINE void add_to_body(const FieldView<Real>& field, const Node& node, int label,
                               BodySums& sums) {
  const ModelView<Real>& model = field.model;
  const bool is_own = model.medium.place(node.offset).label == label;
  if (!is_own && node.row < 0) return;
  const double value = field.of(node);
  const auto count = [&](double extreme) {
    sums.raise(0, -extreme);
    sums.raise(1, extreme);
  };
  // A node that lies beyond its piece has a value that the body nowhere takes.
  bool is_inside = true;
  model.visit_borders(node, field.stored, [&](const Crossing& border) {
    is_inside = is_inside && border.near >= 0;
    if (is_surface(model, border) && (is_own || border.label == label))
      sums.sum[3] += border.inflow();
    if (!is_own || border.label == label || border.condition >= condition_of_opening(0)) return;
    if (!is_surface(model, border)) sums.sum[2] -= border.inflow();
    // A speck's shape, and so its value, is the least certain.
    if (border.face == Border::inside && border.area * dot(model.spacing, {1, 1, 1}) > 0.3)
      count(value + field.rise_to(node, border));
  });
  if (!is_own) return;
  sums.sum[0] += model.nodes.volume(node) * value;
  for (int face = 0; face < face_count && model.nodes.is_first(node); ++face) {
    if (model.medium.place(node.beyond(face)).label != label)
      sums.sum[1] += 1 / model.spacing[axis_of(face)];
  }
  if (!is_inside) return;
  count(value);
  model.visit_borders(node, field.stored, [&](const Crossing& border) {
    const bool fills_face =
        border.face != Border::inside && border.area * model.spacing[axis_of(border.face)] > 0.5;
    if (fills_face && (border.is_on_domain() || border.label != label))
      count(value + field.rise_to(node, border));
  });
}

// 1 for a point within the node's piece, and less the further it lies outside.
template <class Real>
KERNOS_INLINE double nearness_of(const FieldView<Real>& field, const Node& node,
                                 const Vector3& point) {
  const Vector3& spacing = field.model.spacing;
  double outside = 0;
  for (int axis = 0; axis < 3; ++axis)
    outside = std::max(outside, std::abs(point[axis]) - spacing[axis] / 2);
  field.model.visit_borders(node, field.stored, [&](const Crossing& border) {
    // A node that is seated on a held body knows no gradient.
    if (border.other < 0 && border.area > 0 && border.near > 0 && border.near < 1e-3 * spacing[0])
      outside = spacing[0];
    if (border.face == Border::inside)
      outside =
          std::max(outside, dot(minus(point, field.position(node)), border.normal) - border.near);
  });
  // A sliver's gradient is the less certain.
  return 1 / (1 + outside / spacing[0] + 0.01 * (1 - field.model.nodes.volume(node)));
}

}  // namespace

std::vector<Box> boxes_of_labels(const Medium& medium, const Grid& grid) {
  if (medium.materials.size() == 1) return {grid.owned};
  std::vector<Box> boxes(medium.materials.size(), {grid.owned.high, grid.owned.low});
  const geometry::Labels& labels = *medium.labels;
  visit_rows(grid.owned, [&](const Index3& first, std::int64_t length) {
    const std::uint8_t* const row = &labels.values()[labels.box().offset_of(first)];
    for (std::int64_t x = 0, end = 0; x < length; x = end) {
      while (end < length && row[end] == row[x]) ++end;
      Box& box = boxes[row[x]];
      for (int axis = 0; axis < 3; ++axis) {
        box.low[axis] = std::min(box.low[axis], first[axis] + (axis == 0 ? x : 0));
        box.high[axis] = std::max(box.high[axis], first[axis] + (axis == 0 ? end : 1));
      }
    }
  });
  return boxes;
}

template <class Real>
BodyState Accounts<Real>::of_body(const FieldView<Real>& field, const Settings& settings, int label,
                                  const Box& box) {
  static const std::string name = "kernos::diffusion::measure_body";
  const Grid& grid = settings.grid;
  const auto add = KOKKOS_LAMBDA(const Node& node, BodySums& sums) {
    add_to_body(field, node, label, sums);
  };
  auto own = reduce_whole<BodySums>(name, field.model, box, add);
  own.join(reduce_listed<BodySums>(name, field.model, grid.owned, add));
  const BodySums all = own.over_ranks();
  const double cell = grid.cell_volume();
  const double cells = cells_filled(settings.medium, grid, label);
  const double added = settings.medium.network ? settings.medium.network->added_areas[label] : 0;
  const double mean = all.sum[0] / cells;
  return {cells * cell,
          (all.sum[1] + added) * cell,
          std::min(-all.maximum[0], mean),
          std::max(all.maximum[1], mean),
          mean,
          all.sum[2] * cell,
          all.sum[3] * cell};
}

template <class Real>
Gains Accounts<Real>::of_domain(const FieldView<Real>& field, const UpwindFlux<Real>& upwind,
                                const Grid& grid) {
  const auto sums =
      reduce_nodes<Reduction<5>>(
          "kernos::diffusion::measure_gains", field.model, grid.owned,
          KOKKOS_LAMBDA(const Node& node, Reduction<5>& partial) {
            const ModelView<Real>& model = field.model;
            const Place own = model.medium.place(node.offset);
            if (model.medium.is_held(own)) return;
            const double amount = model.nodes.volume(node) * field.of(node);
            const double decay =
                static_cast<double>(model.medium.capacity(own) * model.medium.decay(own)) * amount;
            const double gain = model.nodes.volume(node) * static_cast<double>(model.source(own)) -
                                static_cast<double>(model.loss(own)) * amount;
            partial.sum[0] += gain + decay;
            partial.sum[1] -= decay;
            partial.sum[4] += gain + upwind.heat_gain(node);
            model.visit_borders(node, field.stored, [&](const Crossing& border) {
              if (is_surface(model, border)) partial.sum[2] += border.inflow();
              if (model.medium.is_held({0, border.label})) partial.sum[3] += border.inflow();
              partial.sum[4] += border.inflow();
            });
          })
          .sum;
  const double cell = grid.cell_volume();
  return {sums[0] * cell, sums[1] * cell, sums[2] * cell, sums[3] * cell, sums[4] * cell};
}

template <class Real>
double Accounts<Real>::melted(const FieldView<Real>& field, const Settings& settings) {
  std::vector<std::array<double, 2>> by_label;
  for (const Material& own : settings.medium.materials)
    by_label.push_back(own.melting.value_or(Melting{}).range);
  const auto ranges = to_device("kernos::diffusion::melting_ranges", by_label);
  return settings.grid.cell_volume() *
         reduce_nodes<Reduction<1>>(
             "kernos::diffusion::melted", field.model, settings.grid.owned,
             KOKKOS_LAMBDA(const Node& node, Reduction<1>& partial) {
               const auto [first, last] = ranges(field.model.medium.place(node.offset).label);
               if (first < last) {
                 partial.sum[0] += field.model.nodes.volume(node) *
                                   std::clamp((field.of(node) - first) / (last - first), 0.0, 1.0);
               }
             })
             .sum[0];
}

template <class Real>
std::vector<SpotValue> Accounts<Real>::at_spots(const FieldView<Real>& field, const Grid& grid,
                                                const std::vector<Spot>& spots) {
  const Array<Spot> wanted = to_device("kernos::diffusion::spots", spots);
  const auto found = allocate<SpotValue>("kernos::diffusion::spots", std::ssize(spots));
  for_each_index(
      "kernos::diffusion::sample_spots", std::ssize(spots), KOKKOS_LAMBDA(std::int64_t k) {
        const Spot& spot = wanted(k);
        SpotValue& best = found(k) = {};
        if (!grid.owned.contains(spot.cell)) return;
        const NodeView& nodes = field.model.nodes;
        const Node first = field.first_node(spot.cell);
        best.is_listed = first.row >= 0;
        Vector3 point = minus(spot.point, grid.centre(spot.cell));
        for (int axis = 0; axis < 3; ++axis) {
          if (grid.periodic[axis])
            point[axis] -= grid.length(axis) * std::round(point[axis] / grid.length(axis));
        }
        for (int piece = 0; piece < (best.is_listed ? nodes.form(first.row).pieces : 1); ++piece) {
          const Node node = piece == 0 ? first : nodes.node(field.model.layout, first.row + piece);
          if (field.model.medium.place(node.offset).label != spot.label) continue;
          const double nearness = nearness_of(field, node, point);
          if (nearness > best.nearness) best = {field.at(node, point), nearness, best.is_listed};
        }
      });
  std::vector<SpotValue> values = to_host(found);
  std::vector<double> numbers;
  for (const SpotValue& own : values)
    numbers.insert(numbers.end(), {own.value, own.nearness, own.is_listed ? 1.0 : 0.0});
  ranks::sum(numbers);
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] = {numbers[3 * k], numbers[3 * k + 1], numbers[3 * k + 2] > 0};
  return values;
}

template struct Accounts<float>;
template struct Accounts<double>;

}  // namespace kernos::diffusion
