// The interface's normal and curvature in a cell, from the distances around it. The distance is
// nearly linear where the fraction is steep, so its differences are far more exact.
#pragma once

#include "kernos/lbm/two_fluids/places.hpp"

namespace kernos::two_fluids {

// A field's changes along a cell's links. Those along closed links mean nothing at first.
template <class Lattice, class Real>
struct Differences {
  static constexpr int dimensions = Lattice::dimensions;
  std::array<Real, Lattice::size> along{};
  std::uint32_t open;

  template <class ValueAt>
  KERNOS_INLINE Differences(const Around<Lattice>& around, const ValueAt& value_at)
      : open(around.open) {
    const Real own = value_at(around.own());
    for_each_way<Lattice, Real>(
        [&](auto i, auto /*way*/) { along[i] = value_at(around.at[i]) - own; });
  }

  KERNOS_INLINE Real share(int i) const { return bit_as<Real>(open, i); }

  // A closed link is given the change along its opposite.
  KERNOS_INLINE Vector<Real> gradient() const {
    Vector<Real> sum{};
    lbm::for_each_pair<Lattice>([&](auto i) {
      const Real rise = share(i) * along[i] - share(i + 1) * along[i + 1];
      using Forth = Way<Lattice, i, Real>;
      Forth::spread(3 * Forth::weight * rise * (2 - share(i) * share(i + 1)), sum);
    });
    return sum;
  }

  // Continues the distance into the walls so that it meets them at their angle (Ding and Spelt,
  // 2007).
  KERNOS_INLINE void close(const Vector<Real>& wall, Real cotangent) {
    Vector<Real> slope = gradient();
    const Real rise = inner<dimensions>(slope, wall);
    unroll<dimensions>([&](auto k) { slope[k] = multiply_add(-rise, wall[k], slope[k]); });
    const Real wanted = -cotangent * size_of<dimensions>(slope);
    unroll<dimensions>([&](auto k) { slope[k] = multiply_add(wanted, wall[k], slope[k]); });
    for_each_way<Lattice, Real>([&](auto i, auto way) {
      along[i] = share(i) * along[i] + (1 - share(i)) * way.along(slope);
    });
  }

  // Once all links have their change.
  KERNOS_INLINE Contour<Real> contour(Real distance) const {
    Vector<Real> slope{};
    lbm::Stress<Real> bend{};
    Real whole_bend = 0;
    lbm::for_each_pair<Lattice>([&](auto i) {
      using Forth = Way<Lattice, i, Real>;
      Forth::spread(3 * Forth::weight * (along[i] - along[i + 1]), slope);
      const Real both = 9 * Forth::weight * (along[i] + along[i + 1]);
      Forth::spread(both, bend);
      whole_bend += both;
    });
    // Beyond an interface the slope is no longer 1. Faint traces of a fluid then spread out, and
    // are not gathered into drops.
    constexpr Real least = 0.5;
    const Real size = size_of<dimensions>(slope);
    const Real inverse = reciprocal(at_least(least, size));
    Contour<Real> result{};
    unroll<dimensions>([&](auto k) { result.normal[k] = slope[k] * inverse * (size * inverse); });
    const Real curvature =
        inverse * (inner<dimensions>(bend.times(result.normal), result.normal) - whole_bend);
    // As that of the interface's middle, if it were round.
    const Real growth = multiply_add(curvature, distance * (Real{1} / (dimensions - 1)), Real{1});
    result.curvature =
        within(Real{-2}, Real{2}, curvature * reciprocal(within(Real{0.5}, Real{2}, growth)));
    return result;
  }
};

}  // namespace kernos::two_fluids
