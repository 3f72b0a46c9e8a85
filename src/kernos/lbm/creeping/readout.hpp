// What a solved flow says of its sample, and its fields for files.
#pragma once

#include "kernos/device/transfer.hpp"
#include "kernos/lbm/creeping/equations.hpp"
#include "kernos/lbm/readout/throats.hpp"

namespace kernos::lbm {

// The cells between two walls along an axis, if they are one or two, and else 0.
template <int Along>
KERNOS_INLINE int narrow_gap(const PoreView& pores, const Pore& pore) {
  constexpr int up = 1 + 2 * Along;
  constexpr int down = up + 1;
  if (pore.is_open(up) == pore.is_open(down)) return pore.is_open(up) ? 0 : 1;
  // A mirror sends the way back to the pore's own wall.
  const int next = pore.is_open(up) ? pores.neighbour<up>(pore) : pores.neighbour<down>(pore);
  return next == pore.number || !pores[next].is_open(pore.is_open(up) ? up : down) ? 2 : 0;
}

// `discharge` is the solve's response.
template <class Real>
Seepage measure_seepage(const PoreView& pores, const Grid& grid, int axis,
                        const UnknownsView<const Real>& state, double discharge) {
  Vector3 fall{};
  fall[axis] = 1;
  // In whole numbers, whose sum does not depend on the order.
  constexpr double whole_flow = 1e12;
  const double to_share = whole_flow * static_cast<double>(grid.cells[axis]) / discharge;
  const auto sections =
      allocate_zeros<std::int64_t>("kernos::creeping::sections", grid.cells[axis]);
  const auto [sums, unused] = reduce_pores<Reduction<6>>(
      "kernos::creeping::measure", pores, KOKKOS_LAMBDA(const Pore& pore, Reduction<6>& partial) {
        const Vector3 carried = discharge_at(pores, pore, state, fall);
        const Vector3 velocity = velocity_of(state, pore);
        double friction = 0;
        unroll<3>([&](auto across) {
          partial.sum[across] += carried[across];
          friction += slit_friction(narrow_gap<across>(pores, pore));
        });
        partial.sum[3] += dot(velocity, fall);
        partial.sum[4] += length_of(velocity);
        partial.sum[5] += friction * dot(velocity, velocity);
        if (friction == 0) return;
        Kokkos::atomic_add(&sections(pores.layout.cell_at(pore.offset)[axis]),
                           static_cast<std::int64_t>(dot(carried, fall) * to_share));
      });
  const std::vector<std::int64_t> own_shares = to_host(sections);
  std::vector<double> shares(own_shares.begin(), own_shares.end());
  ranks::sum(shares);
  Vector3 column{sums[0], sums[1], sums[2]};
  column[axis] = discharge;
  return {.permeability = times(column, resting_viscosity * grid.spacing[0] * grid.spacing[0] /
                                            static_cast<double>(grid.domain().size())),
          .tortuosity = sums[4] / sums[3],
          .throat_flow = std::clamp(std::ranges::max(shares) / whole_flow, 0.0, 1.0),
          .throat_resistance = std::min(resting_viscosity * sums[5] / discharge, 1.0)};
}

// For a mean velocity and a dynamic viscosity of 1. The ramp ends at 0.
template <class Real>
Array<Real> motions_for_files(const PoreView& pores, const Grid& grid, int axis,
                              const UnknownsView<const Real>& state, double permeability) {
  Array<Real> values = allocate_zeros<Real>("kernos::creeping::motions", 4 * pores.count);
  const UnknownsView<Real> motions{values.data(), pores.count};
  const double to_pressure = grid.spacing[0] / permeability;
  const double to_velocity = resting_viscosity * grid.spacing[0] * to_pressure;
  const std::int64_t length = grid.cells[axis];
  for_each_pore(
      "kernos::creeping::scale", pores, KOKKOS_LAMBDA(const Pore& pore) {
        const double ramp =
            static_cast<double>(length - pores.layout.cell_at(pore.offset)[axis]) - 0.5;
        const PoreFlow<double> scaled{
            times(velocity_of(state, pore), to_velocity),
            (static_cast<double>(state.motion(pore.number).pressure) + ramp) * to_pressure};
        motions.motion(pore.number) = scaled.as<Real>();
      });
  wait_for_device();
  return values;
}

// `components` of each motion, from `first` on. Cells without one read as 0.
template <class Real>
FieldAccess motion_field(const std::string& name, const Layout& layout, FluidIndex index,
                         const Array<Real>& motions, int first, int components) {
  const auto place_of = KOKKOS_LAMBDA(const Index3& cell) {
    const std::int64_t offset = layout.offset_of(cell);
    return motions.size() > 0 && index.holds(offset)
               ? 4 * std::int64_t{index.number(offset)} + first
               : -1;
  };
  const auto get = KOKKOS_LAMBDA(const Index3& cell, Real* values) {
    const std::int64_t place = place_of(cell);
    for (int k = 0; k < components; ++k) values[k] = place < 0 ? 0 : motions(place + k);
  };
  const auto set = KOKKOS_LAMBDA(const Index3& cell, const Real* values) {
    const std::int64_t place = place_of(cell);
    for (int k = 0; k < components && place >= 0; ++k) motions(place + k) = values[k];
  };
  return field_of<Real>(name, components, get, set);
}

}  // namespace kernos::lbm
