// A view is the flow between two steps, as the kernels of reports and snapshots read it. Each way
// to store a flow has its own, which gives for a cell:
//   moments, distribution, assign   the flow or the populations that it starts its next step with
//   add_momentum                    to that
//   bounced                         what came back along its links through a face, as from a wall
//   fluid_in, label
// and for a link into a body its round_trip. What follows from those is here.
#pragma once

#include "kernos/geometry/label_view.hpp"
#include "kernos/lbm/boundaries/face_rules.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

template <class Flow>
struct CellView {
  // To equilibrium; in a body, at rest.
  KERNOS_SHARED void start_at(const Index3& cell, const Vector3& velocity, double pressure) const {
    using Real = typename Flow::Real;
    const Flow& flow = static_cast<const Flow&>(*this);
    const bool is_fluid = flow.label(cell) == 0;
    std::array<Real, 3> u{};
    for (int axis = 0; axis < Flow::Lattice::dimensions && is_fluid; ++axis)
      u[axis] = static_cast<Real>(velocity[axis] / flow.units.velocity);
    const auto excess = static_cast<Real>(is_fluid ? flow.units.excess_density(pressure) : 0);
    flow.assign(cell, (is_fluid ? flow.fluid_in(cell) : flow.fluid).equilibrium(excess, u));
  }

  KERNOS_INLINE CellState operator()(const Index3& cell) const {
    const Flow& flow = static_cast<const Flow&>(*this);
    if (flow.label(cell) != 0) return {{}, flow.units.base_pressure, flow.label(cell)};
    const auto state = flow.moments(cell);
    CellState result{{}, flow.units.pressure(static_cast<double>(state.excess_density))};
    for (int axis = 0; axis < 3; ++axis)
      result.velocity[axis] = static_cast<double>(state.velocity[axis]) * flow.units.velocity;
    return result;
  }
};

}  // namespace kernos::lbm
