// What is stored of a cell, in lattice units with the heavy fluid's density at 1.
#pragma once

#include "kernos/device/fast_math.hpp"
#include "kernos/lbm/fluid.hpp"
#include "kernos/lbm/storage/cell_arrays.hpp"

namespace kernos::two_fluids {

using lbm::Offset;

template <class Real>
using Vector = std::array<Real, 3>;

// After its collision. That leaves nothing above the second moments, so they stand for its
// populations.
template <class Real>
struct Cell {
  Real fraction;  // of the heavy fluid
  Real distance;  // to the interface, as the fraction tells it; positive in the heavy fluid
  Real pressure;
  Vector<Real> velocity;
  lbm::Stress<Real> stress;  // per unit of density, without a trace
};

// Of the level of `distance` that passes through a cell.
template <class Real>
struct Contour {
  Vector<Real> normal;  // into the heavy fluid; shorter far from any interface
  Real curvature;
};

template <int Dimensions, class Real>
KERNOS_INLINE Real inner(const Vector<Real>& a, const Vector<Real>& b) {
  Real sum = a[0] * b[0];
  unroll<Dimensions - 1>([&](auto k) { sum = multiply_add(a[k + 1], b[k + 1], sum); });
  return sum;
}

template <int Dimensions = 3, class Real>
KERNOS_INLINE Real size_of(const Vector<Real>& a) {
  return root_of_squares(inner<Dimensions>(a, a));
}

// Unlike std::min and std::max they take values, which a CPU's vector loops need.
template <class Real>
KERNOS_INLINE Real at_least(Real bound, Real value) {
  return value < bound ? bound : value;
}
template <class Real>
KERNOS_INLINE Real within(Real low, Real high, Real value) {
  return at_least(low, high < value ? high : value);
}

// The inverse of the profile, out to where a millionth of the other fluid is left.
template <class Real>
KERNOS_INLINE Real distance_of(Real fraction) {
  constexpr float trace = 1e-6F;
  return static_cast<Real>(
      logarithm((at_least(0.0F, static_cast<float>(fraction)) + trace) *
                reciprocal(at_least(0.0F, static_cast<float>(1 - fraction)) + trace)));
}

template <int Dimensions, class Real>
struct CellArrays {
  static constexpr int count = Dimensions == 3 ? 11 : 7;
  static constexpr int distance_entry = 1;
  lbm::CellArrays<Real, count> arrays;

  KERNOS_INLINE Cell<Real> load(Offset place) const {
    Cell<Real> cell{};
    for_each_entry(cell, [&](int k, Real& value) { value = arrays(k, place); });
    std::array<Real, 3>& normal = cell.stress.normal;
    normal[Dimensions - 1] = Dimensions == 3 ? -normal[0] - normal[1] : -normal[0];
    return cell;
  }

  KERNOS_INLINE void store(Offset place, const Cell<Real>& cell) const {
    for_each_entry(cell, [&](int k, Real value) { arrays(k, place) = value; });
  }

  KERNOS_INLINE Real fraction(Offset place) const { return arrays(0, place); }
  KERNOS_INLINE Real& distance(Offset place) const { return arrays(distance_entry, place); }

 private:
  template <class AnyCell, class Visit>
  KERNOS_INLINE static void for_each_entry(AnyCell& cell, const Visit& visit) {
    visit(0, cell.fraction);
    visit(distance_entry, cell.distance);
    visit(2, cell.pressure);
    unroll<Dimensions>([&](auto k) { visit(3 + k, cell.velocity[k]); });
    unroll<Dimensions - 1>([&](auto k) { visit(3 + Dimensions + k, cell.stress.normal[k]); });
    unroll<2 * Dimensions - 3>([&](auto k) { visit(count - 1 - k, cell.stress.shear[2 - k]); });
  }
};

template <int Dimensions, class Real>
struct ContourArrays {
  static constexpr int count = Dimensions + 1;
  lbm::CellArrays<Real, count> arrays;

  KERNOS_INLINE Contour<Real> load(Offset place) const {
    Contour<Real> contour{{}, arrays(Dimensions, place)};
    unroll<Dimensions>([&](auto k) { contour.normal[k] = arrays(k, place); });
    return contour;
  }

  KERNOS_INLINE void store(Offset place, const Contour<Real>& contour) const {
    unroll<Dimensions>([&](auto k) { arrays(k, place) = contour.normal[k]; });
    arrays(Dimensions, place) = contour.curvature;
  }
};

}  // namespace kernos::two_fluids
