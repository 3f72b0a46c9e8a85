// The flow between two steps, as the kernels of reports and snapshots read it.
#pragma once

#include "kernos/geometry/label_view.hpp"
#include "kernos/lbm/face_rules.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
struct FlowView {
  Populations<Lattice, Real> populations;
  Fluid<Lattice, Real> fluid;
  FaceRules<Lattice, Real> faces;
  Units units;
  Phase next_phase;
  geometry::LabelView label;

  KERNOS_INLINE Distribution<Lattice, Real> distribution(const Index3& cell) const {
    return arriving(populations, faces, populations.site_of(cell), populations.layout().local(cell),
                    next_phase);
  }

  KERNOS_INLINE CellState operator()(const Index3& cell) const {
    if (label(cell) != 0) return {{}, units.base_pressure, label(cell)};
    const Moments<Real> state = fluid.moments(distribution(cell));
    CellState result{{}, units.pressure(static_cast<double>(state.excess_density))};
    for (int axis = 0; axis < 3; ++axis) {
      result.velocity[axis] = static_cast<double>(state.velocity[axis]) * units.velocity;
    }
    return result;
  }
};

}  // namespace kernos::lbm
