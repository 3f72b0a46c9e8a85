// What reports and snapshots derive from the stored field.
#pragma once

#include "kernos/device/reduce.hpp"
#include "kernos/diffusion/model/model.hpp"
#include "kernos/diffusion/solver.hpp"

namespace kernos::diffusion {

// The field in the user's units: start + scale * (the stored field + the model's ramp or datum).
template <class Real>
struct FieldView {
  ModelView<Real> model;
  const Real* stored;
  double start = 0;
  double scale = 1;

  KERNOS_INLINE double operator()(const Index3& cell) const {
    auto value = static_cast<double>(stored[model.layout.offset_of(cell)]);
    if (model.fall[0] + model.fall[1] + model.fall[2] == 0)
      return value + static_cast<double>(model.datum);
    for (int axis = 0; axis < 3; ++axis)
      value -= model.fall[axis] * (static_cast<double>(cell[axis]) + 0.5);
    return start + scale * value;
  }

  // Per volume.
  KERNOS_INLINE double inflow(const Index3& cell, int face) const {
    return scale * model.link(site_at(model.layout, cell), face, stored).inflow();
  }
};

// The squares are about the mean, so that an offset changes nothing.
template <class Real>
Sketch sketch_field(const FieldView<Real>& field, const Grid& grid, double mean) {
  using Result = Reduction<sketch_size>;
  const Box domain = grid.domain();
  return reduce_cells<Result>(
             "kernos::diffusion::sketch", grid.owned,
             KOKKOS_LAMBDA(const Index3& cell, Result& partial) {
               const double value = field(cell);
               const double squares = partial.sum.back() + (value - mean) * (value - mean);
               add_to_sketch(partial.sum.data(), domain.offset_of(cell), std::array{value});
               partial.sum.back() = squares;
             })
      .over_ranks()
      .sum;
}

template <class Real>
Measurement measure_field(const FieldView<Real>& field, const Grid& grid, bool with_sketch) {
  using Result = Reduction<2, 3>;
  const Box domain = grid.domain();
  const auto total = reduce_cells<Result>(
                         "kernos::diffusion::measure", grid.owned,
                         KOKKOS_LAMBDA(const Index3& cell, Result& partial) {
                           const MediumView<Real>& medium = field.model.medium;
                           const double value = field(cell);
                           partial.sum[0] += value;
                           partial.sum[1] +=
                               value * static_cast<double>(medium.capacity(
                                           medium.place(field.model.layout.offset_of(cell))));
                           partial.raise(0, -value);
                           partial.raise(1, value);
                           if (!std::isfinite(value))
                             partial.raise(2, -static_cast<double>(domain.offset_of(cell)));
                         })
                         .over_ranks();

  Measurement result;
  result.total = total.sum[0] * grid.cell_volume();
  result.stored = total.sum[1] * grid.cell_volume();
  result.min = -total.maximum[0];
  result.max = total.maximum[1];
  if (with_sketch)
    result.sketch = sketch_field(field, grid, total.sum[0] / static_cast<double>(domain.size()));
  if (std::isfinite(total.maximum[2])) {
    result.diverged_cell = domain.cell_at(static_cast<std::int64_t>(-total.maximum[2]));
  }
  return result;
}

template <class Real>
double flow_through(const FieldView<Real>& field, const Grid& grid, int face) {
  const auto total = reduce_cells<Reduction<1>>(
      "kernos::diffusion::face_flow", grid.cells_on(face),
      KOKKOS_LAMBDA(const Index3& cell, Reduction<1>& partial) {
        partial.sum[0] += field.inflow(cell, face);
      });
  return total.over_ranks().sum[0] * grid.cell_volume();
}

template <class Real>
double flow_out_of(const FieldView<Real>& field, const Grid& grid, int label) {
  const auto total = reduce_cells<Reduction<1>>(
      "kernos::diffusion::held_flow", grid.owned,
      KOKKOS_LAMBDA(const Index3& cell, Reduction<1>& partial) {
        if (field.model.medium.place(field.model.layout.offset_of(cell)).label != label) return;
        unroll<face_count>([&](auto face) { partial.sum[0] -= field.inflow(cell, face); });
      });
  return total.over_ranks().sum[0] * grid.cell_volume();
}

template <class Output, class Real>
void read_values(const FieldView<Real>& field, const Box& box, void* target) {
  gather_box<Output>(
      box, 1,
      KOKKOS_LAMBDA(const Index3& cell, Output* value) {
        *value = static_cast<Output>(field(cell));
      },
      target);
}

// The mean of what crosses a cell's two faces on each axis.
template <class Output, class View>
void read_fluxes(const View& field, const Vector3& spacing, const Box& box, void* target) {
  gather_box<Output>(
      box, 3,
      KOKKOS_LAMBDA(const Index3& cell, Output* flux) {
        unroll<3>([&](auto axis) {
          const double through = field.inflow(cell, 2 * axis) - field.inflow(cell, 2 * axis + 1);
          flux[axis] = static_cast<Output>(through * spacing[axis] / 2);
        });
      },
      target);
}

}  // namespace kernos::diffusion
