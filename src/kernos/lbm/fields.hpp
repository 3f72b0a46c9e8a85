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
  const DeviceFormula pressure(settings.initial_pressure.value_or(flow.units.base_pressure));
  for_each_cell(
      "kernos::lbm::start", grid.with_ghosts(), KOKKOS_LAMBDA(const Index3& cell) {
        const Vector3 at = grid.centre(grid.wrapped(cell));
        std::array<Real, 3> u{};
        Real excess = 0;
        if (flow.label(cell) == 0) {
          excess = static_cast<Real>(flow.units.excess_density(pressure(at, 0)));
          for (int axis = 0; axis < Lattice::dimensions; ++axis) {
            u[axis] = static_cast<Real>(velocity[axis](at, 0) / flow.units.velocity);
          }
        }
        flow.populations.assign(flow.populations.site_of(cell), flow.fluid.equilibrium(excess, u));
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

// Central differences, and one-sided ones beside a body or a face.
template <class Lattice, class Real>
void read_vorticity(const FlowView<Lattice, Real>& flow, const Grid& grid, const Box& box,
                    void* target) {
  gather_box<Real>(
      box, 3,
      KOKKOS_LAMBDA(const Index3& cell, Real* values) {
        Vector3 curl{};
        for (int axis = 0; axis < Lattice::dimensions && flow.label(cell) == 0; ++axis) {
          Vector3 difference{};
          int steps = 0;
          for (int side = -1; side <= 1; side += 2) {
            Index3 other = step_along(cell, axis, side);
            if (!grid.owned.contains(other)) other = grid.wrapped(other);
            const bool is_fluid = grid.owned.contains(other) && flow.label(other) == 0;
            steps += is_fluid ? 1 : 0;
            difference = plus(difference, times(flow(is_fluid ? other : cell).velocity, side));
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
template <class Lattice, class Real>
void update_averages(const FlowView<Lattice, Real>& flow, const Box& owned, double share,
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
