#pragma once

#include "kernos/core/hash.hpp"
#include "kernos/core/points.hpp"

namespace kernos::pairs {

// Uniform in the unit cube, and the same on every machine.
inline Points random_points(std::int64_t count, std::uint64_t seed) {
  Points points{3, std::vector<double>(3 * count)};
  const std::uint64_t stream = random_bits(seed, 0);
  for (std::size_t k = 0; k < points.coordinates.size(); ++k) {
    points.coordinates[k] = random_unit(stream, k);
  }
  return points;
}

}  // namespace kernos::pairs
