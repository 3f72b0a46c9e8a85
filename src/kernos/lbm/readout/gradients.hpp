// The fields that follow from how the velocity changes in space.
#pragma once

#include "kernos/device/transfer.hpp"
#include "kernos/lbm/collisions/relaxation.hpp"
#include "kernos/lbm/readout/cell_view.hpp"
#include "kernos/ranks/decomposition.hpp"

namespace kernos::lbm {

// The layer of cells beyond each side that has ghosts. Their populations are not all here.
using GhostStates = std::array<Array<CellState>, face_count>;

template <class Flow, class Real = typename Flow::Real>
GhostStates fetch_ghost_states(const Flow& flow, const Grid& grid) {
  const auto get = KOKKOS_LAMBDA(const Index3& cell, CellState* state) { *state = flow(cell); };
  const auto layers = fetch_ghost_layers<CellState>(grid, [&](int face, CellState* states) {
    gather_box<CellState>(grid.layer_on(face), 1, get, states);
  });
  GhostStates states;
  for (int face = 0; face < face_count; ++face)
    states[face] = to_device("kernos::lbm::ghost_states", layers[face]);
  return states;
}

// The velocity's slope along each axis: by central differences, and one-sided ones beside a body or
// a face.
template <class Flow>
KERNOS_INLINE std::array<Vector3, 3> slopes_at(const Flow& flow, const Grid& grid,
                                               const GhostStates& ghosts, const Index3& cell) {
  std::array<Vector3, 3> slopes{};
  for (int axis = 0; axis < Flow::Lattice::dimensions && flow.label(cell) == 0; ++axis) {
    int steps = 0;
    for (int side = -1; side <= 1; side += 2) {
      const int face = 2 * axis + (side + 1) / 2;
      const Index3 other = step_along(cell, axis, side);
      const bool is_outside = !grid.owned.contains(other);
      CellState state{{}, 0, 1};
      if (is_outside && grid.has_ghosts(face)) {
        state = ghosts[face](grid.layer_on(face).offset_of(cell));
      } else if (!is_outside || grid.periodic[axis]) {
        state = flow(is_outside ? grid.wrapped(other) : other);
      }
      steps += state.label == 0 ? 1 : 0;
      if (state.label != 0) state = flow(cell);
      slopes[axis] = plus(slopes[axis], times(state.velocity, side));
    }
    slopes[axis] = times(slopes[axis], 1 / (std::max(steps, 1) * grid.spacing[axis]));
  }
  return slopes;
}

// The vorticity for three components. For one it is the Q-criterion: half of what the rotation's
// square exceeds the strain's by.
template <class Flow, class Real = typename Flow::Real>
void read_rotation(const Flow& flow, const Grid& grid, const GhostStates& ghosts, int components,
                   const Box& box, void* target) {
  gather_box<Real>(
      box, components,
      KOKKOS_LAMBDA(const Index3& cell, Real* values) {
        const std::array<Vector3, 3> slopes = slopes_at(flow, grid, ghosts, cell);
        double q = 0;
        for (int a = 0; a < 3; ++a) {
          const int b = (a + 1) % 3;
          q -= slopes[a][a] * slopes[a][a] / 2 + slopes[a][b] * slopes[b][a];
          if (components == 3) values[(a + 2) % 3] = static_cast<Real>(slopes[a][b] - slopes[b][a]);
        }
        if (components == 1) *values = static_cast<Real>(q);
      },
      target);
}

// From a fluid cell's own populations, with no differences.
template <class Flow, class Real = typename Flow::Real>
KERNOS_SHARED CellStress stress_at(const Flow& flow, const Relaxation<Real>& relaxation,
                                   const Index3& cell) {
  const auto fluid = flow.fluid_in(cell);
  const auto f = flow.distribution(cell);
  const Moments<Real> state = fluid.moments(f);
  const Stress<Real> stress = fluid.stress(f, state);
  const auto rate = static_cast<double>(relaxation(fluid, stress).even);
  const Units& units = flow.units;
  const double scale =
      (rate / 2 - 1) * static_cast<double>(state.inertia) * 3 * units.pressure_per_density;
  const double tau = fluid.rate_table != nullptr ? 1 / rate : static_cast<double>(fluid.even_time);
  return {units.pressure(static_cast<double>(state.excess_density)),
          times(as_vector(stress.normal), scale), times(as_vector(stress.shear), scale),
          (tau - 0.5) / 3 * units.length * units.velocity};
}

template <class Flow, class Real = typename Flow::Real>
void list_stresses(const Flow& flow, const Relaxation<Real>& relaxation, const Box& owned,
                   const Index3* cells, std::int64_t count, CellStress* target) {
  for_each_index(
      "kernos::lbm::stresses", count, KOKKOS_LAMBDA(std::int64_t k) {
        target[k] = owned.contains(cells[k]) ? stress_at(flow, relaxation, cells[k]) : CellStress{};
      });
}

template <class Flow, class Real = typename Flow::Real>
void read_viscosity(const Flow& flow, const Relaxation<Real>& relaxation, const Box& box,
                    void* target) {
  gather_box<Real>(
      box, 1,
      KOKKOS_LAMBDA(const Index3& cell, Real* value) {
        *value = static_cast<Real>(
            flow.label(cell) == 0 ? stress_at(flow, relaxation, cell).viscosity : 0);
      },
      target);
}

}  // namespace kernos::lbm
