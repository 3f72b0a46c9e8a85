#include "kernos/lbm/surfaces/gauge.hpp"

#include "kernos/device/array.hpp"
#include "kernos/lbm/fluid.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {

struct WallGauge::Arrays {
  struct Point {
    std::int64_t cell, behind;  // among the cells
    double fraction;
    double distance;  // of the cell's centre from the wall
    Vector3 normal;
  };

  const Solver& solver;
  double density;
  // The cells that any rank needs of another come first.
  std::int64_t shared_count = 0;
  Array<Index3> cells{};
  Array<CellStress> stresses{};
  Array<Point> points{};
  Array<WallValues> means{};

  // Moves the values by that share of the way to the present ones.
  void follow(const Array<WallValues>& values, double share) const {
    solver.read_stresses(cells.data(), std::ssize(cells), stresses.data());
    if (shared_count > 0) {
      std::vector<CellStress> shared(shared_count);
      copy_to_host(stresses, shared_count, shared.data());
      ranks::merge(std::as_writable_bytes(std::span(shared)));
      copy_to_device(shared.data(), shared_count, stresses);
    }
    const Point* const all = points.data();
    const CellStress* const known = stresses.data();
    const double mass = density;
    for_each_index(
        "kernos::lbm::wall_values", std::ssize(points), KOKKOS_LAMBDA(std::int64_t k) {
          const Point point = all[k];
          const CellStress near = known[point.cell];
          const CellStress far = known[point.behind];
          const Stress<double> stress{between(near.normal, far.normal, -point.fraction),
                                      between(near.shear, far.shear, -point.fraction)};
          const Vector3 traction = stress.times(point.normal);
          WallValues now{near.pressure + point.fraction * (near.pressure - far.pressure),
                         minus(traction, times(point.normal, dot(traction, point.normal)))};
          now.shear_size = std::sqrt(dot(now.shear, now.shear));
          now.y_plus = point.distance * std::sqrt(now.shear_size / mass) / near.viscosity;
          now.add(values(k), -1);
          values(k).add(now, share);
        });
  }
};

WallGauge::WallGauge(const Settings& settings, const Solver& solver,
                     const std::vector<WallPoint>& points)
    : arrays_(new Arrays{solver, settings.density}) {
  const Grid& grid = settings.grid;
  std::vector<Index3> cells;
  for (const WallPoint& point : points) {
    if (!grid.owned.contains(point.behind)) cells.push_back(point.behind);
  }
  cells = ranks::gathered(std::move(cells));
  std::ranges::sort(cells);
  const std::int64_t shared = arrays_->shared_count = std::ssize(cells);
  const auto place_of = [&](const Index3& cell) {
    if (!grid.owned.contains(cell))
      return std::lower_bound(cells.begin(), cells.begin() + shared, cell) - cells.begin();
    cells.push_back(cell);
    return std::ssize(cells) - 1;
  };
  std::vector<Arrays::Point> listed;
  listed.reserve(points.size());
  for (const WallPoint& point : points) {
    listed.push_back({place_of(point.cell), place_of(point.behind), point.fraction,
                      point.fraction * point.share() * grid.spacing[0], point.normal});
  }
  arrays_->cells = to_device("kernos::lbm::wall_cells", cells);
  arrays_->stresses = allocate<CellStress>("kernos::lbm::wall_stresses", std::ssize(cells));
  arrays_->points = to_device("kernos::lbm::wall_points", listed);
  arrays_->means = allocate_zeros<WallValues>("kernos::lbm::wall_means", std::ssize(listed));
}

WallGauge::~WallGauge() = default;

std::vector<WallValues> WallGauge::now() const {
  const auto values =
      allocate_zeros<WallValues>("kernos::lbm::wall_values", std::ssize(arrays_->points));
  arrays_->follow(values, 1);
  return to_host(values);
}

void WallGauge::add_to_means(std::int64_t count) {
  arrays_->follow(arrays_->means, 1 / static_cast<double>(count));
}

std::vector<WallValues> WallGauge::means() const { return to_host(arrays_->means); }

void WallGauge::set_means(std::span<const WallValues> values) {
  copy_to_device(values.data(), std::ssize(values), arrays_->means);
}

}  // namespace kernos::lbm
