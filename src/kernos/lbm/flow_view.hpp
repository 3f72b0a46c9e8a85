// The flow between two steps, as the kernels of reports and snapshots read it.
#pragma once

#include "kernos/lbm/populations.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
struct FlowView {
  Populations<Lattice, Real> populations;
  Collision<Lattice, Real> collision;
  Units units;
  Phase next_phase;
  Box labelled;
  const std::uint8_t* labels;  // null when there are no bodies

  KERNOS_INLINE std::uint8_t label(const Index3& cell) const {
    return labels == nullptr ? 0 : labels[labelled.offset_of(cell)];
  }

  KERNOS_INLINE Distribution<Lattice, Real> distribution(const Index3& cell) const {
    return populations.load(populations.site_of(cell), next_phase);
  }

  KERNOS_INLINE CellState operator()(const Index3& cell) const {
    if (label(cell) != 0) return {{}, units.base_pressure, true};
    const Moments<Real> state = collision.moments(distribution(cell));
    CellState result{{}, units.pressure(static_cast<double>(state.excess_density))};
    for (int axis = 0; axis < 3; ++axis) {
      result.velocity[axis] = static_cast<double>(state.velocity[axis]) * units.velocity;
    }
    return result;
  }
};

}  // namespace kernos::lbm
