// Points on the device, one array for each axis, with a way to measure between them. Distances come
// from the differences themselves: expanding the square would be faster with matrix units, but
// cancels for close points. Every kernel gets the same bits for a pair, in either order.
#pragma once

#include "kernos/device/fast_math.hpp"
#include "kernos/device/loops.hpp"
#include "kernos/pairs/settings.hpp"

namespace kernos::pairs {

// A run of points may reach this far past the last one.
inline constexpr int longest_run = 32;

template <class Real>
using Triple = std::array<Real, 3>;

template <class Real>
KERNOS_INLINE Real dot_of(const Triple<Real>& a, const Triple<Real>& b) {
  return multiply_add(a[2], b[2], multiply_add(a[1], b[1], a[0] * b[0]));
}

// These three give the squared length of a difference's nearest image.
template <class Real>
struct NoImages {
  KERNOS_INLINE Real operator()(const Triple<Real>& apart) const { return dot_of(apart, apart); }
};

template <class Real>
struct BoxImages {
  Triple<Real> lengths{};  // both 0 on an open axis
  Triple<Real> inverse_lengths{};

  KERNOS_INLINE Real wrap(Real apart, int axis) const {
    return multiply_add(-lengths[axis], nearest_whole(apart, inverse_lengths[axis]), apart);
  }
  KERNOS_INLINE Real operator()(const Triple<Real>& apart) const {
    const Triple<Real> near{wrap(apart[0], 0), wrap(apart[1], 1), wrap(apart[2], 2)};
    return dot_of(near, near);
  }
};

// In a Minkowski-reduced basis the nearest image is one of the 27 around the rounded one (Nguyen
// and Stehlé). Within half the cell's least width it is the rounded one.
template <class Real, bool Searches>
struct TiltedImages {
  std::array<Triple<Real>, 3> periods{};
  std::array<Triple<Real>, 3> duals{};
  std::array<Triple<Real>, 13> shifts{};  // one of each opposite pair

  KERNOS_INLINE static Triple<Real> less(const Triple<Real>& a, Real count, const Triple<Real>& b) {
    return {multiply_add(-count, b[0], a[0]), multiply_add(-count, b[1], a[1]),
            multiply_add(-count, b[2], a[2])};
  }

  KERNOS_INLINE Real operator()(const Triple<Real>& apart) const {
    Triple<Real> near = apart;
    unroll<3>([&](auto k) {
      near = less(near, nearest_whole(dot_of(apart, duals[k]), Real{1}), periods[k]);
    });
    Real least = dot_of(near, near);
    unroll<Searches ? 13 : 0>([&](auto k) {
      const Triple<Real> other = less(near, dot_of(near, shifts[k]) > 0 ? 1 : -1, shifts[k]);
      const Real square = dot_of(other, other);
      least = square < least ? square : least;
    });
    return least;
  }
};

// Euclidean, in up to three dimensions, padded with zeros. Kernels keep its points in registers.
template <class Value, class Images>
struct Spatial {
  using Real = Value;
  using Point = Triple<Real>;
  template <int Count>
  using Run = std::array<std::array<Real, Count>, 3>;
  static constexpr bool has_points_in_registers = true;

  const Real* coordinates;
  std::int64_t stride;
  Images images;

  KERNOS_INLINE Point load(int index) const {
    return {coordinates[index], coordinates[stride + index], coordinates[2 * stride + index]};
  }

  // Numbers its points from that one, which makes constant offsets free.
  KERNOS_INLINE Spatial from(int index) const { return {coordinates + index, stride, images}; }

  template <int Count>
  KERNOS_INLINE Run<Count> load_run(int first) const {
    Run<Count> run;  // NOLINT(*-member-init): written before read
    unroll<3>([&](auto axis) {
      const Real* const values = coordinates + axis * stride + first;
      for (int k = 0; k < Count; ++k) run[axis][k] = values[k];
    });
    return run;
  }

  KERNOS_INLINE Real distance(const Point& a, const Point& b) const {
    return root_of_squares(images({a[0] - b[0], a[1] - b[1], a[2] - b[2]}));
  }

  template <int Count>
  KERNOS_INLINE std::array<Real, Count> distances(const Point& point, const Run<Count>& run) const {
    std::array<Real, Count> result;  // NOLINT(*-member-init): written before read
    KERNOS_VECTORISE
    for (int k = 0; k < Count; ++k) result[k] = distance(point, {run[0][k], run[1][k], run[2][k]});
    return result;
  }
};

}  // namespace kernos::pairs
