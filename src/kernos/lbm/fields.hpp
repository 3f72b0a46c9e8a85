// The kernels that fill the populations and that turn them into fields for files.
#pragma once

#include "kernos/core/device_formula.hpp"
#include "kernos/core/transfer.hpp"
#include "kernos/lbm/flow_view.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
void start_from_equilibrium(const FlowView<Lattice, Real>& flow, const Settings& settings) {
  const Grid grid = settings.grid;
  const std::array<DeviceFormula, 3> velocity{DeviceFormula(settings.initial_velocity[0]),
                                              DeviceFormula(settings.initial_velocity[1]),
                                              DeviceFormula(settings.initial_velocity[2])};
  for_each_cell(
      "kernos::lbm::start", grid.with_ghosts(), KOKKOS_LAMBDA(const Index3& cell) {
        std::array<Real, 3> u{};
        for (int axis = 0; axis < Lattice::dimensions && flow.label(cell) == 0; ++axis) {
          u[axis] = static_cast<Real>(velocity[axis](grid.centre(grid.wrapped(cell)), 0) /
                                      flow.units.velocity);
        }
        flow.populations.assign(flow.populations.site_of(cell), flow.collision.equilibrium(u));
      });
  wait_for_device();
}

template <class Lattice, class Real>
void read_velocity(const FlowView<Lattice, Real>& flow, const Box& box, void* target) {
  gather_box<Real>(
      box, 3,
      KOKKOS_LAMBDA(const Index3& cell, Real* values) {
        const CellState state = flow(cell);
        for (int axis = 0; axis < 3; ++axis) values[axis] = static_cast<Real>(state.velocity[axis]);
      },
      target);
}

template <class Lattice, class Real>
void read_pressure(const FlowView<Lattice, Real>& flow, const Box& box, void* target) {
  gather_box<Real>(
      box, 1,
      KOKKOS_LAMBDA(const Index3& cell, Real* value) {
        *value = static_cast<Real>(flow(cell).pressure);
      },
      target);
}

template <class Lattice, class Real>
void read_labels(const FlowView<Lattice, Real>& flow, const Box& box, void* target) {
  gather_box<std::uint8_t>(
      box, 1, KOKKOS_LAMBDA(const Index3& cell, std::uint8_t* value) { *value = flow.label(cell); },
      target);
}

template <class Lattice, class Real>
void read_populations(const FlowView<Lattice, Real>& flow, const Box& box, void* target) {
  gather_box<Real>(
      box, Lattice::size,
      KOKKOS_LAMBDA(const Index3& cell, Real* values) {
        const auto f = flow.distribution(cell);
        for (int i = 0; i < Lattice::size; ++i) values[i] = f[i];
      },
      target);
}

template <class Lattice, class Real>
void write_populations(const Populations<Lattice, Real>& populations, const Box& box,
                       const void* source) {
  scatter_box<Real>(
      box, Lattice::size,
      KOKKOS_LAMBDA(const Index3& cell, const Real* values) {
        Distribution<Lattice, Real> f{};
        for (int i = 0; i < Lattice::size; ++i) f[i] = values[i];
        populations.assign(populations.site_of(cell), f);
      },
      source);
}

}  // namespace kernos::lbm
