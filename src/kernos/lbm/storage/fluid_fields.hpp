// An acceleration and a viscosity for each cell. They are stored in the user's units, so that
// another solver can write them as they are and a checkpoint holds every bit.
#pragma once

#include "kernos/lbm/storage/populations.hpp"

namespace kernos::lbm {

// A cell has the same place here as in the arrays of populations.
template <class Real>
class FluidFields {
 public:
  static constexpr int viscosity = 3;  // after the acceleration's components
  static constexpr int count = 4;

  // `values` is null for a uniform fluid.
  FluidFields(const Settings& settings, const Units& units, Real* values, std::int64_t stride)
      : values_(values),
        stride_(stride),
        to_half_acceleration_(static_cast<Real>(1 / (2 * units.acceleration))),
        to_time_(static_cast<Real>((settings.tau - 0.5) / settings.viscosity)),
        magic_(static_cast<Real>(settings.collision == CollisionKind::bgk ? 0 : settings.magic)),
        is_bgk_(settings.collision == CollisionKind::bgk ? 1 : 0) {}

  KERNOS_INLINE bool is_used() const { return values_ != nullptr; }

  KERNOS_INLINE Real& operator()(int field, Offset cell) const {
    return values_[field * stride_ + cell];
  }

  // The odd time follows the viscosity, which keeps TRT's walls where they are.
  template <class Lattice>
  KERNOS_INLINE Fluid<Lattice, Real> at(Offset cell, Fluid<Lattice, Real> fluid) const {
    unroll<Lattice::dimensions>([&](auto axis) {
      fluid.half_acceleration[axis] = to_half_acceleration_ * (*this)(axis, cell);
    });
    const Real excess = to_time_ * (*this)(viscosity, cell);
    fluid.even_time = Real{0.5} + excess;
    fluid.odd_time = Real{0.5} + multiply_add(is_bgk_, excess, magic_ / excess);
    return fluid;
  }

 private:
  Real* values_;
  std::int64_t stride_;
  Real to_half_acceleration_;
  Real to_time_;
  Real magic_;
  Real is_bgk_;  // a factor, so that a vector loop needs no branch
};

}  // namespace kernos::lbm
