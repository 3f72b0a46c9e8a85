// The kernels that fill the populations and that turn them into fields for files.
#pragma once

#include "kernos/device/device_formula.hpp"
#include "kernos/device/transfer.hpp"
#include "kernos/lbm/readout/cell_view.hpp"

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
void hand_over_velocity(const Flow& flow, const Box& box, const std::array<DeviceField, 3>& to) {
  const auto unit = static_cast<Real>(flow.units.velocity);
  for_each_cell(
      "kernos::lbm::hand_over_velocity", box, KOKKOS_LAMBDA(const Index3& cell) {
        const auto u = flow.label(cell) == 0 ? flow.moments(cell).velocity : std::array<Real, 3>{};
        unroll<Flow::Lattice::dimensions>(
            [&](auto axis) { to[axis].set(cell, std::abs(u[axis]) < 1 ? unit * u[axis] : 0); });
      });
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

// Along one axis.
template <class Flow, class Real = typename Flow::Real>
void set_acceleration(const Flow& flow, const Grid& grid, int axis, const DeviceFormula& formula,
                      double time) {
  for_each_cell(
      "kernos::lbm::set_acceleration", grid.with_ghosts(), KOKKOS_LAMBDA(const Index3& cell) {
        const std::int64_t place = flow.place_of(cell);
        if (place < 0 || flow.label(cell) != 0) return;
        flow.fluid_fields(axis, static_cast<Offset>(place)) =
            static_cast<Real>(formula(grid.centre(grid.wrapped(cell)), time));
      });
}

// Along one axis: a formula's, or else `constant`, and the buoyancy.
template <class Flow, class Real = typename Flow::Real>
void set_acceleration(const Flow& flow, const Grid& grid, int axis, const DeviceFormula& formula,
                      double constant, double time, const Buoyancy& buoyancy) {
  const double factor = buoyancy.per_unit[axis];
  for_each_cell(
      "kernos::lbm::set_buoyancy", grid.owned, KOKKOS_LAMBDA(const Index3& cell) {
        const std::int64_t place = flow.place_of(cell);
        if (place < 0 || flow.label(cell) != 0) return;
        flow.fluid_fields(axis, static_cast<Offset>(place)) =
            static_cast<Real>((formula.is_empty() ? constant : formula(grid.centre(cell), time)) +
                              factor * buoyancy.field.above(buoyancy.reference, cell));
      });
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
