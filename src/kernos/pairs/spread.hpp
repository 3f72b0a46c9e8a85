// Where most points lie, judged from a few of them, so that an outlier has no say.
#pragma once

#include "kernos/core/hash.hpp"
#include "kernos/pairs/settings.hpp"

namespace kernos::pairs {

struct Spread {
  double median = 0;
  double width = 0;
};

inline std::vector<std::int64_t> drawn_points(std::int64_t count) {
  constexpr std::int64_t most = 400;
  std::vector<std::int64_t> drawn(std::min(count, most));
  for (std::int64_t k = 0; k < std::ssize(drawn); ++k)
    drawn[k] = static_cast<std::int64_t>(count <= most ? k : random_bits(1, k) % count);
  return drawn;
}

// Of coordinate_of(point).
template <class CoordinateOf>
Spread spread_of(const Points& points, const CoordinateOf& coordinate_of) {
  std::vector<double> values;
  for (const std::int64_t drawn : drawn_points(points.size())) {
    const double value = coordinate_of(&points.coordinates[drawn * points.dimensions]);
    if (std::isfinite(value)) values.push_back(value);
  }
  if (values.empty()) return {};
  std::ranges::sort(values);
  const std::size_t tail = values.size() / 100;
  return {values[values.size() / 2], 1.05 * (values[values.size() - 1 - tail] - values[tail])};
}

inline std::vector<double> medians_of(const Points& points) {
  std::vector<double> medians(points.dimensions);
  for (int axis = 0; axis < points.dimensions; ++axis)
    medians[axis] = spread_of(points, [axis](const double* point) { return point[axis]; }).median;
  return medians;
}

}  // namespace kernos::pairs
