// What reports and snapshots derive from the stored field.
#pragma once

#include "kernos/device/reduce.hpp"
#include "kernos/diffusion/advection/upwind.hpp"
#include "kernos/diffusion/field_view.hpp"
#include "kernos/diffusion/solver.hpp"

namespace kernos::diffusion {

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

// A shown value that is not a number counts for no extreme.
template <class Real>
KERNOS_INLINE void add_to_measure(double value, double shown, double volume,
                                  const MediumView<Real>& medium, std::int64_t offset,
                                  Reduction<2, 3>& partial) {
  partial.sum[0] += volume * value;
  partial.sum[1] += volume * value * static_cast<double>(medium.capacity(medium.place(offset)));
  partial.raise(0, -shown);
  partial.raise(1, shown);
}

// Per volume of a cell.
template <class Real>
double sum_enthalpies(const FieldView<Real>& field, const Box& owned) {
  return reduce_nodes<Reduction<1>>(
             "kernos::diffusion::sum_enthalpies", field.model, owned,
             KOKKOS_LAMBDA(const Node& node, Reduction<1>& partial) {
               const ModelView<Real>& model = field.model;
               partial.sum[0] += model.nodes.volume(node) *
                                 model.heat(model.medium.place(node.offset), field.of(node));
             })
      .sum[0];
}

template <class Real>
Measurement measure_field(const FieldView<Real>& field, const Grid& grid, bool with_sketch) {
  using Result = Reduction<2, 3>;
  const Box domain = grid.domain();
  // Every report makes this pass, so whole cells take the shortest way.
  auto own = reduce_cells<Result>(
      "kernos::diffusion::measure", grid.owned, KOKKOS_LAMBDA(const Index3& cell, Result& partial) {
        const std::int64_t offset = field.model.layout.offset_of(cell);
        if (field.model.nodes.number_of(offset) >= 0) return;
        const double value = field.of(offset, cell);
        add_to_measure(value, value, 1, field.model.medium, offset, partial);
        if (!std::isfinite(value)) partial.raise(2, -static_cast<double>(domain.offset_of(cell)));
      });
  own.join(reduce_listed<Result>(
      "kernos::diffusion::measure", field.model, grid.owned,
      KOKKOS_LAMBDA(const Node& node, Result& partial) {
        const NodeView& nodes = field.model.nodes;
        const double value = field.of(node);
        add_to_measure(
            value,
            nodes.is_first(node) ? field.at_centre(node) : std::numeric_limits<double>::quiet_NaN(),
            nodes.volume(node), field.model.medium, node.offset, partial);
        if (!std::isfinite(value))
          partial.raise(2,
                        -static_cast<double>(domain.offset_of(cell_of(field.model.layout, node))));
      }));
  const Result total = own.over_ranks();

  Measurement result;
  result.total = total.sum[0] * grid.cell_volume();
  const bool stores_evenly = field.model.enthalpies.first_knots == nullptr;
  result.stored =
      (stores_evenly ? total.sum[1] : sum_enthalpies(field, grid.owned)) * grid.cell_volume();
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
  const auto total = reduce_nodes<Reduction<1>>(
      "kernos::diffusion::face_flow", field.model, grid.cells_on(face),
      KOKKOS_LAMBDA(const Node& node, Reduction<1>& partial) {
        field.model.visit_borders(node, field.stored, [&](const Crossing& border) {
          const bool is_wrapped =
              border.condition == WallForm::closed && grid.periodic[axis_of(face)];
          if (border.condition == face || (is_wrapped && border.face == face))
            partial.sum[0] += field.scale * border.inflow();
        });
      });
  return total.sum[0] * grid.cell_volume();
}

// Of a held region, as those around it take it in.
template <class Real>
double flow_out_of(const FieldView<Real>& field, const Grid& grid, int label) {
  const auto total = reduce_nodes<Reduction<1>>(
      "kernos::diffusion::held_flow", field.model, grid.owned,
      KOKKOS_LAMBDA(const Node& node, Reduction<1>& partial) {
        const MediumView<Real>& medium = field.model.medium;
        bool is_beside = node.row >= 0;
        unroll<face_count>([&](auto face) {
          is_beside = is_beside || medium.place(node.beyond(face)).label == label;
        });
        if (!is_beside || medium.place(node.offset).label == label) return;
        field.model.visit_borders(node, field.stored, [&](const Crossing& border) {
          if (border.label == label) partial.sum[0] += field.scale * border.inflow();
        });
      });
  return total.sum[0] * grid.cell_volume();
}

// value_of(cell) on the device.
template <class Output, class ValueOf>
void read_values(const ValueOf& value_of, const Box& box, void* target) {
  gather_box<Output>(
      box, 1,
      KOKKOS_LAMBDA(const Index3& cell, Output* value) {
        *value = static_cast<Output>(value_of(cell));
      },
      target);
}

// With what a flow carries: the mean over the cell's two faces on each axis.
template <class Output, class Real>
void read_fluxes(const FieldView<Real>& field, const UpwindFlux<Real>& upwind, const Box& box,
                 void* target) {
  gather_box<Output>(
      box, 3,
      KOKKOS_LAMBDA(const Index3& cell, Output* flux) {
        const Node node = field.first_node(cell);
        Vector3 total = field.flux(node);
        for (int axis = 0; axis < 3 && upwind.exists(); ++axis) {
          total[axis] += upwind.capacity * field.model.spacing[axis] / 2 *
                         (upwind.inflow(node, 2 * axis) - upwind.inflow(node, 2 * axis + 1));
        }
        for (int axis = 0; axis < 3; ++axis) flux[axis] = static_cast<Output>(total[axis]);
      },
      target);
}

}  // namespace kernos::diffusion
