// The reductions behind a report.
#pragma once

#include "kernos/device/reduce.hpp"
#include "kernos/lbm/readout/cell_view.hpp"

namespace kernos::lbm {

// Of the velocity alone. Interpolated walls let the pressure creep, in each closed pore
// differently.
template <class Flow, class Real = typename Flow::Real>
Sketch sketch_flow(const Flow& flow, const Grid& grid, double mean_excess) {
  using Result = Reduction<sketch_size>;
  const Box domain = grid.domain();
  return reduce_cells<Result>(
             "kernos::lbm::sketch", grid.owned,
             KOKKOS_LAMBDA(const Index3& cell, Result& partial) {
               if (flow.label(cell) != 0) return;
               const Moments<Real> state = flow.moments(cell);
               const double pressure =
                   (static_cast<double>(state.excess_density) - mean_excess) * lattice_sound_speed;
               add_to_sketch(partial.sum.data(), domain.offset_of(cell),
                             std::array{static_cast<double>(state.velocity[0]),
                                        static_cast<double>(state.velocity[1]),
                                        static_cast<double>(state.velocity[2])});
               // This gives a fluid at rest under gravity a scale.
               partial.sum.back() += 1e-8 * pressure * pressure;
             })
      .over_ranks()
      .sum;
}

// Fills in everything that is summed over the volume.
template <class Flow, class Real = typename Flow::Real>
Measurement measure_volume(const Flow& flow, const Grid& grid, bool with_sketch) {
  using Result = Reduction<6, 2>;
  const Box domain = grid.domain();
  const auto total = reduce_cells<Result>(
                         "kernos::lbm::measure", grid.owned,
                         KOKKOS_LAMBDA(const Index3& cell, Result& partial) {
                           if (flow.label(cell) != 0) return;
                           const Moments<Real> state = flow.moments(cell);
                           const auto excess = static_cast<double>(state.excess_density);
                           double squared_speed = 0;
                           for (int axis = 0; axis < 3; ++axis) {
                             const auto u = static_cast<double>(state.velocity[axis]);
                             partial.sum[axis] += u;
                             squared_speed += u * u;
                           }
                           partial.sum[3] += squared_speed;
                           partial.sum[4] += excess;
                           partial.sum[5] += 1;
                           partial.raise(0, squared_speed);
                           const bool is_sane = squared_speed < 1.0 / 3 && std::fabs(excess) < 1;
                           if (!is_sane)
                             partial.raise(1, -static_cast<double>(domain.offset_of(cell)));
                         })
                         .over_ranks();

  const double speed = flow.units.velocity;
  const auto cells = static_cast<double>(domain.size());
  Measurement result;
  result.mean_velocity = times({total.sum[0], total.sum[1], total.sum[2]}, speed / cells);
  result.kinetic_energy = total.sum[3] * speed * speed / (2 * cells);
  result.top_speed = std::sqrt(std::max(total.maximum[0], 0.0)) * speed;
  if (with_sketch) result.sketch = sketch_flow(flow, grid, total.sum[4] / total.sum[5]);
  if (std::isfinite(total.maximum[1])) {
    result.diverged_cell = domain.cell_at(static_cast<std::int64_t>(-total.maximum[1]));
  }
  return result;
}

// The mass that the last step brought in through a face, link by link. Counted like this, the
// faces of a steady flow balance to rounding.
template <class Flow, class Real = typename Flow::Real>
double measure_inflow(const Flow& flow, const Grid& grid, int face) {
  const Box layer = grid.cells_on(face);
  const auto total = reduce_indices<Reduction<1>>(
                         "kernos::lbm::mass_flow", layer.size(),
                         KOKKOS_LAMBDA(std::int64_t k, Reduction<1> & partial) {
                           const Index3 cell = layer.cell_at(k);
                           if (flow.label(cell) != 0) return;
                           const auto bounced = flow.bounced(cell);
                           const std::array<int, 3> at = flow.layout().local(cell);
                           flow.faces.receive(faces_at(flow.layout(), at), at, flow.next_phase,
                                              [&](int through, auto i, Real incoming) {
                                                if (through == face)
                                                  partial.sum[0] +=
                                                      static_cast<double>(incoming - bounced[i]);
                                              });
                         })
                         .over_ranks();
  return total.sum[0] * flow.units.mass / flow.units.time;
}

}  // namespace kernos::lbm
