#include "kernos/pairs/solver.hpp"

#include "kernos/core/array.hpp"
#include "kernos/pairs/matrix.hpp"
#include "kernos/pairs/point_view.hpp"
#include "kernos/pairs/summarise.hpp"

namespace kernos::pairs {
namespace {

std::pair<double, double> range_along(const Points& points, int axis) {
  std::pair<double, double> range{};
  for (std::int64_t k = 0; k < points.size(); ++k) {
    const double value = points.at(k, axis);
    if (k == 0 || value < range.first) range.first = value;
    if (k == 0 || value > range.second) range.second = value;
  }
  return range;
}

template <class Real>
class TriangleSolver final : public Solver {
 public:
  void load(const Points& points) override {
    count_ = points.size();
    dimensions_ = points.dimensions;
    std::vector<Real> by_axis(std::max(dimensions_, 3) * count_);
    for (int axis = 0; axis < dimensions_; ++axis) {
      // Single precision has no digits to spend on the set's distance from the origin.
      const auto [low, high] = range_along(points, axis);
      const double centre = std::is_same_v<Real, float> ? low + (high - low) / 2 : 0;
      for (std::int64_t k = 0; k < count_; ++k) {
        by_axis[axis * count_ + k] = static_cast<Real>(points.at(k, axis) - centre);
      }
    }
    reserve(coordinates_, "kernos::pairs::points", std::ssize(by_axis));
    copy_to_device(by_axis.data(), std::ssize(by_axis), coordinates_);
  }

  Statistics statistics(Band rows) const override {
    return with_points([&](const auto& points) { return summarise<Real>(points, count_, rows); });
  }

  void compute_matrix(Band rows) override {
    computed_ = pair_count(count_, rows);
    reserve(matrix_, "kernos::pairs::matrix", computed_);
    with_points([&](const auto& points) { fill_matrix(points, count_, rows, matrix_.data()); });
  }

  void read_matrix(void* target) const override {
    copy_to_host(matrix_, computed_, static_cast<Real*>(target));
  }

 private:
  template <class Use>
  auto with_points(const Use& use) const {
    if (dimensions_ <= 3) return use(SpatialPoints<Real>{coordinates_.data(), count_});
    return use(GeneralPoints<Real>{coordinates_.data(), count_, dimensions_});
  }

  std::int64_t count_ = 0;
  int dimensions_ = 3;
  std::int64_t computed_ = 0;
  Array<Real> coordinates_;
  Array<Real> matrix_;
};

}  // namespace

std::unique_ptr<Solver> make_solver(Precision precision) {
  return make_in<Solver, TriangleSolver>(precision);
}

bool is_representable(const Points& points, Precision precision) {
  double width = 0;
  for (int axis = 0; axis < points.dimensions; ++axis) {
    const auto [low, high] = range_along(points, axis);
    width = std::hypot(width, high - low);
  }
  const bool single = precision == Precision::float32;
  return width == 0 || (width > (single ? 1e-11 : 1e-137) && width < (single ? 1e19 : 1e154));
}

}  // namespace kernos::pairs
