// The reductions behind a permeability.
#pragma once

#include "kernos/device/reduce.hpp"
#include "kernos/lbm/readout/cell_view.hpp"
#include "kernos/lbm/readout/throats.hpp"

namespace kernos::lbm {

template <class Flow, class Real = typename Flow::Real>
FlowMeans measure_means(const Flow& flow, const Grid& grid, const Box& box) {
  const auto [sums, unused] = reduce_cells<Reduction<5>>(
                                  "kernos::lbm::means", overlap(box, grid.owned),
                                  KOKKOS_LAMBDA(const Index3& cell, Reduction<5>& partial) {
                                    if (flow.label(cell) != 0) return;
                                    const Moments<Real> state = flow.moments(cell);
                                    for (int axis = 0; axis < 3; ++axis)
                                      partial.sum[axis] +=
                                          static_cast<double>(state.velocity[axis]);
                                    partial.sum[3] += static_cast<double>(state.excess_density);
                                    partial.sum[4] += 1;
                                  })
                                  .over_ranks();
  const double cells = std::max(sums[4], 1.0);
  return {sums[4], times({sums[0], sums[1], sums[2]}, flow.units.velocity / cells),
          flow.units.pressure(sums[3] / cells)};
}

// The cells between two walls along an axis, if they are one or two, and else 0. A rank sees only
// one cell past its box, so it may miss a gap of two there.
KERNOS_INLINE int narrow_gap_at(const geometry::LabelView& labels, const Grid& grid, unsigned walls,
                                const Index3& cell, int axis) {
  const auto is_wall = [&](int steps) {
    Index3 other = step_along(cell, axis, steps);
    if (grid.periodic[axis] && !grid.has_ghosts(2 * axis)) other = grid.wrapped(other);
    if (labels.box.contains(other)) return labels(other) != 0;
    const int face = 2 * axis + (steps > 0 ? 1 : 0);
    return grid.is_bounded(face) && (walls & bit_of(face)) != 0;
  };
  if (is_wall(-1) == is_wall(1)) return is_wall(1) ? 1 : 0;
  return is_wall(is_wall(1) ? -2 : 2) ? 2 : 0;
}

// `walls` are the faces without slip, as bits.
template <class Flow, class Real = typename Flow::Real>
FlowPattern measure_pattern(const Flow& flow, const Grid& grid, unsigned walls,
                            const Vector3& direction) {
  const auto [sums, unused] =
      reduce_cells<Reduction<5>>(
          "kernos::lbm::pattern", grid.owned,
          KOKKOS_LAMBDA(const Index3& cell, Reduction<5>& partial) {
            if (flow.label(cell) != 0) return;
            const Vector3 velocity = flow(cell).velocity;
            const Vector3 across = cross(velocity, direction);
            double friction = 0;
            for (int axis = 0; axis < Flow::Lattice::dimensions; ++axis)
              friction += slit_friction(narrow_gap_at(flow.label, grid, walls, cell, axis));
            const double speed = std::sqrt(dot(velocity, velocity));
            const std::array terms{1.0, dot(across, across), speed, friction > 0 ? speed : 0,
                                   friction * speed * speed};
            for (int k = 0; k < 5; ++k) partial.sum[k] += terms[k];
          })
          .over_ranks();
  const double viscosity = (static_cast<double>(flow.fluid.even_time) - 0.5) / 3;
  return {std::sqrt(sums[1] / sums[0]), sums[3] / sums[2],
          viscosity * sums[4] / flow.units.time / static_cast<double>(grid.domain().size())};
}

}  // namespace kernos::lbm
