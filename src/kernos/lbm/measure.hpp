// The reductions behind a report.
#pragma once

#include "kernos/core/reduce.hpp"
#include "kernos/lbm/flow_view.hpp"

namespace kernos::lbm {

// Fills in everything that is summed over the volume.
template <class Lattice, class Real>
Measurement measure_volume(const FlowView<Lattice, Real>& flow, const Grid& grid,
                           bool with_sketch) {
  using Result = Tally<3 + sketch_size, 2>;
  const Box domain = grid.domain();
  const auto total = tally_cells<Result>(
      "kernos::lbm::measure", grid.owned, KOKKOS_LAMBDA(const Index3& cell, Result& tally) {
        if (flow.label(cell) != 0) return;
        const Moments<Real> state = flow.collision.moments(flow.distribution(cell));
        const auto excess = static_cast<double>(state.excess_density);
        // Sound trades velocity for pressure at this rate, so a standing wave never looks still.
        std::array<double, 4> values{0, 0, 0, excess * lattice_sound_speed};
        double squared_speed = 0;
        for (int axis = 0; axis < 3; ++axis) {
          values[axis] = static_cast<double>(state.velocity[axis]);
          tally.sum[axis] += values[axis];
          squared_speed += values[axis] * values[axis];
        }
        tally.raise(0, squared_speed);
        const bool sound = squared_speed < 1.0 / 3 && std::fabs(excess) < 1;
        if (!sound) tally.raise(1, -static_cast<double>(domain.offset_of(cell)));
        if (with_sketch) add_to_sketch(&tally.sum[3], domain.offset_of(cell), values);
      });

  Measurement result;
  for (int axis = 0; axis < 3; ++axis) {
    result.mean_velocity[axis] =
        total.sum[axis] * flow.units.velocity / static_cast<double>(domain.size());
  }
  result.top_speed = std::sqrt(std::max(total.maximum[0], 0.0)) * flow.units.velocity;
  std::copy_n(&total.sum[3], sketch_size, result.sketch.begin());
  if (std::isfinite(total.maximum[1])) {
    result.diverged_cell = domain.cell_at(static_cast<std::int64_t>(-total.maximum[1]));
  }
  return result;
}

// The mass that the last step brought in through a face, link by link. Counted like this, the
// faces of a steady flow balance to rounding.
template <class Lattice, class Real>
double measure_inflow(const FlowView<Lattice, Real>& flow, const Grid& grid, int face) {
  const Box layer = grid.layer_on(face);
  const auto total = tally_indices<Tally<1>>(
      "kernos::lbm::mass_flow", layer.size(), KOKKOS_LAMBDA(std::int64_t k, Tally<1> & tally) {
        const Index3 cell = layer.cell_at(k);
        if (flow.label(cell) != 0) return;
        const Site site = flow.populations.site_of(cell);
        const auto bounced = flow.populations.load(site, flow.next_phase);
        flow.faces.receive(site.faces, flow.populations.layout().local(cell), flow.next_phase,
                           [&](int through, auto i, Real reply) {
                             if (through == face)
                               tally.sum[0] += static_cast<double>(reply - bounced[i]);
                           });
      });
  return total.sum[0] * flow.units.mass / flow.units.time;
}

}  // namespace kernos::lbm
