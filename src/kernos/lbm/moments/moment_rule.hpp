// After the cumulant collision a cell of D3Q27 is nine numbers, so those are stored in place of its
// 27 populations. Here are the ways between the two. Every kernel goes through them, and so gives
// the same bits.
#pragma once

#include "kernos/lbm/boundaries/absorber.hpp"
#include "kernos/lbm/collisions/cumulant.hpp"
#include "kernos/lbm/moments/border_tables.hpp"
#include "kernos/lbm/moments/sums.hpp"

namespace kernos::lbm {

// The excess of density, the velocity, and the stress's xx, yy, yz, zx and xy. A solid cell has
// zeros, so it sends nothing.
template <class Real>
using StoredCell = std::array<Real, stored_moment_count>;

template <class Real>
using MomentArrays = CellArrays<Real, stored_moment_count>;

template <class Real>
struct MomentRule {
  Fluid<D3Q27, Real> fluid;
  Cumulant<D3Q27, Real> collision;

  KERNOS_INLINE Moments<Real> state_of(const RawMoments<Real>& sums) const {
    return fluid.moments(sums.excess_density, sums.momentum);
  }

  // As before the collision.
  KERNOS_INLINE Moments<Real> state_of(const StoredCell<Real>& cell) const {
    Moments<Real> state = unpack(cell).state;
    unroll<3>([&](auto axis) { state.velocity[axis] -= fluid.half_acceleration[axis]; });
    return state;
  }

  KERNOS_INLINE StoredCell<Real> collide(const RawMoments<Real>& sums) const {
    const Moments<Real> before = state_of(sums);
    const Collided<Real> after = collision.relax(before, fluid.stress(sums.flux, before), fluid);
    const std::array<Real, 3>& u = after.state.velocity;
    const Stress<Real>& stress = after.stress;
    return {before.excess_density,
            u[0],
            u[1],
            u[2],
            stress.normal[0],
            stress.normal[1],
            stress.shear[0],
            stress.shear[1],
            stress.shear[2]};
  }

  // What the cell sends.
  KERNOS_INLINE Distribution<D3Q27, Real> populations_of(const StoredCell<Real>& cell) const {
    return Cumulant<D3Q27, Real>::populations_of(unpack(cell));
  }

  KERNOS_INLINE Damping<Real> damp(RawMoments<Real>& sums, const AbsorbingLayer<Real>& layer,
                                   const std::array<int, 3>& at) const {
    const Damping<Real> change = layer.damp(at, state_of(sums));
    sums.excess_density += change[3];
    unroll<3>([&](auto axis) {
      sums.momentum[axis] += change[axis];
      sums.flux.normal[axis] += change[3] * (Real{1} / 3);
    });
    return change;
  }

 private:
  KERNOS_INLINE Collided<Real> unpack(const StoredCell<Real>& cell) const {
    return {{cell[0],
             multiply_add(fluid.compressibility, cell[0], Real{1}),
             {cell[1], cell[2], cell[3]}},
            {{cell[4], cell[5], -cell[4] - cell[5]}, {cell[6], cell[7], cell[8]}}};
  }
};

}  // namespace kernos::lbm
