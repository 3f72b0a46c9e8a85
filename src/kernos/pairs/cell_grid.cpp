#include "kernos/pairs/cell_grid.hpp"

#include "kernos/core/vector.hpp"
#include "kernos/pairs/spread.hpp"

namespace kernos::pairs {
namespace {

// Along a direction in three of the coordinates, as the kernels see them.
double width_along(const Sample& sample, const Metric& metric,
                   const std::array<int, 3>& coordinates, const Vector3& direction) {
  const AxisView axes = sample.axes(metric);
  const auto project = [&](const double* point) {
    const PreparedPoint prepared(point, axes);
    Vector3 chosen{};
    for (int k = 0; k < std::min(axes.dimensions, 3); ++k) chosen[k] = prepared[coordinates[k]];
    return dot(chosen, direction);
  };
  return spread_of(sample.points, project).width;
}

std::array<int, 3> widest_coordinates(const Sample& sample) {
  const Points& points = sample.points;
  if (points.dimensions <= 3) return {0, 1, 2};
  std::vector<std::pair<double, int>> widths;
  widths.reserve(points.dimensions);
  // A weight counts. Mahalanobis's axes all come out equally wide.
  const bool has_factors = std::ssize(sample.map.factors) == points.dimensions;
  for (int k = 0; k < points.dimensions; ++k) {
    const double width = spread_of(points, [k](const double* point) { return point[k]; }).width;
    widths.emplace_back(-width * (has_factors ? sample.map.factors[k] : 1), k);
  }
  std::ranges::sort(widths);
  return {widths[0].second, widths[1].second, widths[2].second};
}

std::int64_t prime_from(std::int64_t number) {
  for (std::int64_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor != 0) continue;
    ++number;
    divisor = 1;
  }
  return number;
}

bool keeps_neighbours_apart(const CellGrid& grid) {
  bool apart = true;
  visit_cells({{-4, -4, -4}, {5, 5, 5}}, [&](const Index3& choice) {
    // Two cells beside one differ by 1 or 2, or by that less a period.
    std::int64_t sum = 0;
    bool differ = false;
    for (int k = 0; k < 3; ++k) {
      const CellAxis& axis = grid.axes[k];
      const std::int64_t size = std::abs(choice[k]);
      const std::int64_t steps = size <= 2 ? size : axis.period - (size - 2);
      differ = differ || (size > 0 && axis.stride > 0);
      sum += (choice[k] < 0 ? -steps : steps) % grid.buckets * axis.stride % grid.buckets;
    }
    apart = apart && (!differ || sum % grid.buckets != 0);
  });
  return apart;
}

// Shares of the buckets from the plastic number, which spread lines and planes evenly.
void scatter_cells(CellGrid& grid, std::int64_t least_buckets) {
  constexpr Vector3 shares{0, 0.7548776662466927, 0.5698402909980532};
  grid.buckets = static_cast<int>(least_buckets);
  do {
    grid.buckets = static_cast<int>(prime_from(grid.buckets + 1));
    for (int k = 0; k < 3; ++k) {
      if (grid.axes[k].stride > 0)
        grid.axes[k].stride = 1 + static_cast<std::int64_t>(shares[k] * grid.buckets);
    }
  } while (!keeps_neighbours_apart(grid));
}

bool has_right_angles(const Lattice& lattice) {
  const auto& [a, b, c] = lattice.basis;
  return dot(a, b) == 0 && dot(b, c) == 0 && dot(a, c) == 0;
}

// While a slice still has two points.
void slice_cells(CellGrid& grid, double points) {
  constexpr int most_slices = 8;
  CellAxis& along = grid.axes[0];
  for (; along.stride > 0 && grid.slices < most_slices && 4.0 * grid.buckets <= points;
       grid.slices *= 2) {
    along.direction = times(along.direction, 2);
    along.period *= 2;
    grid.reach *= 2;
    grid.buckets *= 2;
    for (int k = 1; k < 3; ++k) grid.axes[k].stride *= 2;
  }
}

}  // namespace

CellGrid plan_cells(const Sample& sample, const Metric& metric, double distance, double rounding,
                    std::optional<std::int64_t> points) {
  const Lattice& lattice = sample.lattice;
  double size = 1.001 * metric.reach_of(distance);
  for (int k = 0; k < lattice.rank; ++k) size += 16 * rounding * norm(lattice.basis[k]);
  size = std::max(size, 1e-150);

  CellGrid grid{widest_coordinates(sample), {}};
  const auto point_count = static_cast<double>(points.value_or(sample.points.size()));
  const auto most_buckets = std::clamp<double>(point_count, 1e4, 1e9);
  const bool is_ball = has_right_angles(lattice) && metric.kind != MetricKind::chebyshev &&
                       metric.kind != MetricKind::minkowski;
  double cells = 1;
  for (int k = 0; k < 3 && std::isfinite(size); ++k) {
    CellAxis& axis = grid.axes[k];
    const double width = width_along(sample, metric, grid.coordinates, lattice.duals[k]);
    double count = std::max(std::ceil(width / size), 3.0);
    if (k < lattice.rank) {
      count = std::min(std::floor(lattice.width(k) / size), 1e9);
      if (count < 3) continue;
      axis.period = static_cast<std::int64_t>(count);
    } else if (std::all_of(lattice.duals[k].begin(),
                           lattice.duals[k].begin() + std::min(sample.points.dimensions, 3),
                           [](double part) { return part == 0; })) {
      continue;
    }
    axis.direction = times(lattice.duals[k], k < lattice.rank ? count : 1 / size);
    axis.stride = static_cast<std::int64_t>(std::min(cells, most_buckets));
    const double width_in_reaches = k < lattice.rank ? lattice.width(k) / count / size : 1;
    if (is_ball) axis.width = static_cast<float>(width_in_reaches);
    if (k == 0) grid.reach = static_cast<float>(1 / width_in_reaches);
    cells *= count;
    grid.share *= std::min(1.0, 3 / std::min(count, k < lattice.rank ? width * count : count));
  }
  // Such cells would rule out no pair.
  if (grid.share >= 1) return {grid.coordinates, {}};
  if (cells <= most_buckets) {
    grid.buckets = static_cast<int>(cells);
    slice_cells(grid, std::min(point_count, most_buckets));
  } else {
    scatter_cells(grid, static_cast<std::int64_t>(most_buckets));
  }
  for (CellAxis& axis : grid.axes) {
    const std::int64_t across = (axis.period - 1) % grid.buckets * axis.stride % grid.buckets;
    axis.wrap = static_cast<int>((grid.buckets - across) % grid.buckets);
  }
  return grid;
}

double guess_distance(const Sample& sample, const Metric& metric, int neighbours) {
  const std::array<int, 3> coordinates = widest_coordinates(sample);
  double log_volume = std::log(neighbours / static_cast<double>(sample.points.size()));
  int dimensions = 0;
  for (const Vector3& direction : Lattice{}.basis) {
    const double width = width_along(sample, metric, coordinates, direction);
    if (width == 0) continue;
    log_volume += std::log(width);
    ++dimensions;
  }
  const double reach = dimensions == 0 ? 1 : 0.8 * std::exp(log_volume / dimensions);
  if (metric.kind == MetricKind::angle) return degrees_apart(reach * reach);
  return metric.is_angular() || metric.kind == MetricKind::sqeuclidean ? reach * reach : reach;
}

}  // namespace kernos::pairs
