// Points on the device, one array for each axis. Distances come from the differences themselves:
// expanding the square would be faster with matrix units, but cancels for close points.
#pragma once

#include "kernos/core/kokkos.hpp"

namespace kernos::pairs {

// Up to three dimensions, padded with zeros. A kernel keeps such a point in registers.
template <class Real>
struct SpatialPoints {
  using Point = std::array<Real, 3>;
  const Real* coordinates;
  std::int64_t stride;

  KERNOS_INLINE Point load(int index) const {
    return {coordinates[index], coordinates[stride + index], coordinates[2 * stride + index]};
  }

  KERNOS_INLINE Real distance(const Point& a, const Point& b) const {
    const Real dx = a[0] - b[0];
    const Real dy = a[1] - b[1];
    const Real dz = a[2] - b[2];
    return std::sqrt(multiply_add(dz, dz, multiply_add(dy, dy, dx * dx)));
  }
};

// Any number of dimensions. A point stays in memory.
template <class Real>
struct GeneralPoints {
  using Point = int;
  const Real* coordinates;
  std::int64_t stride;
  int dimensions;

  KERNOS_INLINE Point load(int index) const { return index; }

  KERNOS_INLINE Real distance(Point a, Point b) const {
    Real sum = 0;
    for (int axis = 0; axis < dimensions; ++axis) {
      const Real difference = coordinates[axis * stride + a] - coordinates[axis * stride + b];
      sum = multiply_add(difference, difference, sum);
    }
    return std::sqrt(sum);
  }
};

}  // namespace kernos::pairs
