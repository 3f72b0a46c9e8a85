// The kernels that fill the populations and that turn them into fields for files.
#pragma once

#include "kernos/device/device_formula.hpp"
#include "kernos/device/transfer.hpp"
#include "kernos/lbm/readout/cell_view.hpp"
#include "kernos/ranks/decomposition.hpp"

namespace kernos::lbm {

template <class Flow, class Real = typename Flow::Real>
void start_from_equilibrium(const Flow& flow, const Settings& settings) {
  const Grid grid = settings.grid;
  const std::array<DeviceFormula, 3> velocity{DeviceFormula(settings.initial_velocity[0]),
                                              DeviceFormula(settings.initial_velocity[1]),
                                              DeviceFormula(settings.initial_velocity[2])};
  const DeviceFormula pressure(settings.initial_pressure.value_or(flow.units.base_pressure));
  for_each_cell(
      "kernos::lbm::start", grid.with_ghosts(), KOKKOS_LAMBDA(const Index3& cell) {
        const Vector3 at = grid.centre(grid.wrapped(cell));
        flow.start_at(cell, {velocity[0](at, 0), velocity[1](at, 0), velocity[2](at, 0)},
                      pressure(at, 0));
      });
  wait_for_device();
}

template <class Flow, class Real = typename Flow::Real>
void write_flow(const Flow& flow, const Box& box, const double* source) {
  scatter_box<double>(
      box, 4,
      KOKKOS_LAMBDA(const Index3& cell, const double* values) {
        flow.start_at(cell, {values[0], values[1], values[2]}, values[3]);
      },
      source);
}

template <class Flow, class Real = typename Flow::Real>
void read_velocity(const Flow& flow, const Box& box, void* target) {
  gather_box<Real>(
      box, 3,
      KOKKOS_LAMBDA(const Index3& cell, Real* values) {
        const CellState state = flow(cell);
        for (int axis = 0; axis < 3; ++axis) values[axis] = static_cast<Real>(state.velocity[axis]);
      },
      target);
}

template <class Flow, class Real = typename Flow::Real>
void read_pressure(const Flow& flow, const Box& box, void* target) {
  gather_box<Real>(
      box, 1,
      KOKKOS_LAMBDA(const Index3& cell, Real* value) {
        *value = static_cast<Real>(flow(cell).pressure);
      },
      target);
}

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

// Central differences, and one-sided ones beside a body or a face.
template <class Flow, class Real = typename Flow::Real>
void read_vorticity(const Flow& flow, const Grid& grid, const GhostStates& ghosts, const Box& box,
                    void* target) {
  gather_box<Real>(
      box, 3,
      KOKKOS_LAMBDA(const Index3& cell, Real* values) {
        Vector3 curl{};
        for (int axis = 0; axis < Flow::Lattice::dimensions && flow.label(cell) == 0; ++axis) {
          Vector3 difference{};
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
            difference = plus(difference, times(state.velocity, side));
          }
          Vector3 per_length{};
          per_length[axis] = 1 / (std::max(steps, 1) * grid.spacing[axis]);
          curl = plus(curl, cross(per_length, difference));
        }
        for (int axis = 0; axis < 3; ++axis) values[axis] = static_cast<Real>(curl[axis]);
      },
      target);
}

// Running means in double, which a long window needs.
template <class Flow, class Real = typename Flow::Real>
void update_averages(const Flow& flow, const Box& owned, double share,
                     const Array<double>& velocity, const Array<double>& pressure) {
  for_each_cell(
      "kernos::lbm::average", owned, KOKKOS_LAMBDA(const Index3& cell) {
        const CellState state = flow(cell);
        const std::int64_t at = owned.offset_of(cell);
        pressure(at) += share * (state.pressure - pressure(at));
        for (int axis = 0; axis < 3; ++axis) {
          double& mean = velocity(axis * owned.size() + at);
          mean += share * (state.velocity[axis] - mean);
        }
      });
}

template <class Flow, class Real = typename Flow::Real>
void read_labels(const Flow& flow, const Box& box, void* target) {
  gather_box<std::uint8_t>(
      box, 1, KOKKOS_LAMBDA(const Index3& cell, std::uint8_t* value) { *value = flow.label(cell); },
      target);
}

template <class Flow, class Real = typename Flow::Real>
void read_populations(const Flow& flow, const Box& box, void* target) {
  gather_box<Real>(
      box, Flow::Lattice::size,
      KOKKOS_LAMBDA(const Index3& cell, Real* values) {
        const auto f = flow.distribution(cell);
        for (int i = 0; i < Flow::Lattice::size; ++i) values[i] = f[i];
      },
      target);
}

template <class Flow, class Real = typename Flow::Real>
void write_populations(const Flow& flow, const Box& box, const void* source) {
  scatter_box<Real>(
      box, Flow::Lattice::size,
      KOKKOS_LAMBDA(const Index3& cell, const Real* values) {
        Distribution<typename Flow::Lattice, Real> f{};
        for (int i = 0; i < Flow::Lattice::size; ++i) f[i] = values[i];
        flow.assign(cell, f);
      },
      source);
}

// `components` of the fluid's fields, from `first` on. A cell that is not stored reads as `usual`.
template <class Flow, class Real = typename Flow::Real>
FieldAccess fluid_field(const std::string& name, const Flow& flow, int first, int components,
                        const Vector3& usual) {
  const auto get = KOKKOS_LAMBDA(const Index3& cell, Real* values) {
    const std::int64_t place = flow.place_of(cell);
    for (int k = 0; k < components; ++k) {
      values[k] = place < 0 ? static_cast<Real>(usual[k])
                            : flow.fluid_fields(first + k, static_cast<Offset>(place));
    }
  };
  const auto set = KOKKOS_LAMBDA(const Index3& cell, const Real* values) {
    const std::int64_t place = flow.place_of(cell);
    for (int k = 0; k < components && place >= 0; ++k)
      flow.fluid_fields(first + k, static_cast<Offset>(place)) = values[k];
  };
  return field_of<Real>(name, components, get, set);
}

}  // namespace kernos::lbm
