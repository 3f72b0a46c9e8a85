#include "kernos/device/reduce.hpp"
#include "kernos/device/scan.hpp"
#include "kernos/device/transfer.hpp"
#include "kernos/pairs/kernels.hpp"
#include "kernos/pairs/upload.hpp"

namespace kernos::pairs {
namespace {

// Where kernels write what is meant for a target on the host or the device.
template <class Value>
class Delivery {
 public:
  Delivery(Value* target, std::int64_t count)
      : target_(target),
        staged_(allocate<Value>("kernos::pairs::results", is_on_device(target) ? 0 : count)) {}

  Value* data() const { return staged_.size() > 0 ? staged_.data() : target_; }
  void finish() const {
    wait_for_device();
    if (staged_.size() > 0) copy_to_host(staged_, std::ssize(staged_), target_);
  }

 private:
  Value* target_;
  Array<Value> staged_;
};

template <class Real>
std::optional<std::int64_t> first_flawed(const DevicePoints<Real>& points) {
  const Real* const coordinates = points.coordinates.data();
  const std::int64_t stride = points.stride();
  const int dimensions = points.dimensions;
  const auto found = reduce_indices<Reduction<1>>(
      "kernos::pairs::find_flaw", points.count(),
      KOKKOS_LAMBDA(std::int64_t k, Reduction<1> & partial) {
        for (int axis = 0; axis < dimensions; ++axis) {
          if (!std::isfinite(coordinates[axis * stride + k]))
            partial.raise(0, -static_cast<double>(k));
        }
      });
  if (std::isinf(found.maximum[0])) return std::nullopt;
  return static_cast<std::int64_t>(-found.maximum[0]);
}

// As many of the points as it takes to plan a cell list.
template <class Real>
Sample draw_sample(const DevicePoints<Real>& points) {
  std::vector<std::int64_t> entries;
  for (const std::int64_t point : drawn_points(points.count())) {
    for (int axis = 0; axis < points.dimensions; ++axis)
      entries.push_back(axis * points.stride() + point);
  }
  const std::vector<Real> values = gather_list(points.coordinates.data(), entries);
  return {{points.dimensions, {values.begin(), values.end()}}, points.lattice};
}

template <class Real>
class DeviceSolver final : public Solver {
 public:
  explicit DeviceSolver(const Metric& metric) : uploader_(metric) {}

  void load(const Sample& sample) override {
    sample_ = &sample;
    uploader_.upload(sample, points_);
    has_cells_ = false;
  }

  void load(const HeldPoints& held, const AxisMap& map, const Lattice& lattice) override {
    sample_ = nullptr;
    uploader_.upload(held, map, lattice, points_);
    has_cells_ = false;
  }

  std::optional<std::int64_t> flawed_point() const override { return first_flawed(points_); }

  Statistics statistics(Band rows) const override { return summarise(points_, rows); }
  Pair pair_with(const Extreme& extreme) const override { return locate(points_, extreme); }

  void compute_matrix(const PairSet& pairs, Band rows) override {
    computed_ = pairs.size(rows);
    reserve(matrix_, "kernos::pairs::matrix", computed_);
    fill_matrix(points_, pairs, rows, matrix_.data());
  }

  void read_matrix(void* target) const override {
    wait_for_device();
    copy_beside_kernels(matrix_.data(), computed_ * std::int64_t{sizeof(Real)}, target);
  }

  void write_matrix(const PairSet& pairs, Band rows, void* target) override {
    if (is_on_device(target)) {
      fill_matrix(points_, pairs, rows, static_cast<Real*>(target));
      wait_for_device();
    } else {
      compute_matrix(pairs, rows);
      read_matrix(target);
    }
  }

  Counts histogram(const Bins& bins, Band rows) const override {
    return count_all_pairs(points_, bins, rows);
  }

  Counts near_histogram(const Bins& bins, Band pieces, std::int64_t of) override {
    return count_near_pairs(cells_for(bins.high), bins, pieces, of);
  }

  WeightedCounts weighted_histogram(const Shells& shells, Band pieces, std::int64_t of) override {
    return weigh_near_pairs(cells_for(shells.edges.back()), shells, pieces, of);
  }

  NeighbourCounts count_within(Reach cutoff, Band points) override {
    const std::int64_t count = points.last - points.first;
    const Array<int> of_points = allocate<int>("kernos::pairs::neighbour_counts", count);
    const Array<std::int64_t> in_rows = allocate<std::int64_t>("kernos::pairs::row_counts", count);
    count_neighbours(cells_for(cutoff.distance), cutoff.counts_images, points, of_points.data(),
                     in_rows.data());
    const Counts rows = to_host(in_rows);
    return {to_host(of_points), {rows.begin(), rows.end()}};
  }

  NeighbourList list_within(Reach cutoff, Band rows,
                            const std::vector<std::int64_t>& row_starts) override {
    const Array<std::int64_t> starts = to_device("kernos::pairs::row_starts", row_starts);
    Counts pairs(2 * row_starts.back());
    std::vector<Real> distances(row_starts.back());
    list_rows(cutoff, rows, starts.data(), row_starts.back(), pairs.data(), distances.data());
    NeighbourList list{std::vector<int>(distances.size()), {distances.begin(), distances.end()}};
    for (std::size_t k = 0; k < distances.size(); ++k)
      list.points[k] = static_cast<int>(pairs[2 * k + 1]);
    return list;
  }

  std::int64_t count_pairs(Reach cutoff) override {
    const int rows = points_.pairs.rows;
    reserve(row_starts_, "kernos::pairs::row_starts", rows + 1);
    fill(Array<std::int64_t>(row_starts_.data() + rows, 1), 0);
    count_neighbours(cells_for(cutoff.distance), cutoff.counts_images, {0, rows}, nullptr,
                     row_starts_.data());
    return pair_count_ = exclusive_scan(Array<std::int64_t>(row_starts_.data(), rows + 1));
  }

  void write_pairs(Reach cutoff, std::int64_t* pairs, void* distances) override {
    list_rows(cutoff, {0, points_.pairs.rows}, row_starts_.data(), pair_count_, pairs,
              static_cast<Real*>(distances));
  }

  std::int64_t write_clusters(Reach cutoff, int least_points, std::int64_t* labels) override {
    if (points_.count() == 0) return 0;
    const Delivery<std::int64_t> delivery(labels, points_.count());
    const std::int64_t count = label_clusters(cells_for(cutoff.distance), cutoff.counts_images,
                                              least_points, delivery.data());
    delivery.finish();
    return count;
  }

  NeighbourList nearest(int count, Band rows) const override {
    return find_nearest(*sample_, points_, count, rows);
  }

 private:
  void list_rows(Reach cutoff, Band rows, const std::int64_t* starts, std::int64_t count,
                 std::int64_t* pairs, Real* distances) {
    if (count == 0) return;
    const Delivery<std::int64_t> numbers(pairs, 2 * count);
    const Delivery<Real> lengths(distances, count);
    list_neighbours(cells_for(cutoff.distance), cutoff.counts_images, rows, starts, count,
                    numbers.data(), lengths.data());
    numbers.finish();
    lengths.finish();
  }

  const CellList<Real>& cells_for(double range) {
    if (has_cells_ && cells_.range == range) return cells_;
    sample_ != nullptr ? sort_into_cells(*sample_, points_, range, cells_)
                       : sort_into_cells(draw_sample(points_), points_, range, cells_);
    has_cells_ = true;
    return cells_;
  }

  const Sample* sample_ = nullptr;
  DevicePoints<Real> points_;
  Uploader<Real> uploader_;
  CellList<Real> cells_;
  bool has_cells_ = false;
  std::int64_t computed_ = 0;
  Array<Real> matrix_;
  Array<std::int64_t> row_starts_;
  std::int64_t pair_count_ = 0;
};

}  // namespace

std::unique_ptr<Solver> make_solver(Precision precision, const Metric& metric) {
  return make_in<Solver, DeviceSolver>(precision, metric);
}

}  // namespace kernos::pairs
