#include "kernos/pairs/kernels.hpp"
#include "kernos/pairs/upload.hpp"

namespace kernos::pairs {
namespace {

template <class Real>
class DeviceSolver final : public Solver {
 public:
  explicit DeviceSolver(const Metric& metric) : uploader_(metric) {}

  void load(const Sample& sample) override {
    sample_ = &sample;
    uploader_.upload(sample, points_);
    has_cells_ = false;
  }

  void load(const HeldPoints& held, const AxisMap& map) override {
    sample_ = nullptr;
    uploader_.upload(held, map, points_);
    has_cells_ = false;
  }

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

  NeighbourCounts count_within(double cutoff, Band points) override {
    return count_neighbours(cells_for(cutoff), points);
  }

  NeighbourList list_within(double cutoff, Band rows,
                            const std::vector<std::int64_t>& row_starts) override {
    return list_neighbours(cells_for(cutoff), rows, row_starts);
  }

  NeighbourList nearest(int count, Band rows) const override {
    return find_nearest(*sample_, points_, count, rows);
  }

 private:
  const CellList<Real>& cells_for(double range) {
    if (!has_cells_ || cells_.range != range) sort_into_cells(*sample_, points_, range, cells_);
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
};

}  // namespace

std::unique_ptr<Solver> make_solver(Precision precision, const Metric& metric) {
  return make_in<Solver, DeviceSolver>(precision, metric);
}

}  // namespace kernos::pairs
