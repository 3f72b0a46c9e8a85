// The stored field in the user's units, with its values and fluxes between the nodes.
#pragma once

#include "kernos/diffusion/model/model.hpp"

namespace kernos::diffusion {

// A value is start + scale * (the stored field + the model's ramp or datum).
template <class Real>
struct FieldView {
  ModelView<Real> model;
  const Real* stored;
  double start = 0;
  double scale = 1;
  bool shows_nodes = false;  // as they were given, before any step

  KERNOS_INLINE double operator()(const Index3& cell) const {
    return of(model.layout.offset_of(cell), cell);
  }

  // Into a whole cell, per volume.
  KERNOS_INLINE double inflow(const Index3& cell, int face) const {
    return scale * model.link(site_at(model.layout, cell), face, stored).inflow();
  }

  KERNOS_INLINE Node first_node(const Index3& cell) const {
    return model.nodes.first_node(site_at(model.layout, cell));
  }

  // A piece has the ramp of its cell.
  KERNOS_INLINE double of(const Node& node) const {
    return of(node.offset, cell_of(model.layout, node));
  }
  KERNOS_INLINE double of(std::int64_t offset, const Index3& cell) const {
    auto value = static_cast<double>(stored[offset]);
    if (model.fall[0] + model.fall[1] + model.fall[2] == 0)
      return value + static_cast<double>(model.datum);
    for (int axis = 0; axis < 3; ++axis)
      value -= model.fall[axis] * (static_cast<double>(cell[axis]) + 0.5);
    return start + scale * value;
  }

  // How much higher the value is on a border than at the node.
  KERNOS_INLINE double rise_to(const Node& node, const Crossing& border) const {
    const double conductance =
        border.area * model.medium.conductivity(model.medium.place(node.offset), border.normal);
    return conductance > 0 ? scale * border.inflow() * border.near / conductance : 0;
  }

  // The vector that best fits what crosses the node's borders. In a whole cell that is the mean
  // over the two faces on each axis.
  KERNOS_INLINE Vector3 flux(const Node& node) const {
    Vector3 sums{};
    if (node.row < 0) {
      unroll<3>([&](auto axis) {
        const double through = scale * model.link(node, 2 * axis, stored).inflow() -
                               scale * model.link(node, 2 * axis + 1, stored).inflow();
        sums[axis] = through * model.spacing[axis] / 2;
      });
      return sums;
    }
    std::array<Vector3, 3> spread{};
    model.visit_listed(node, stored, [&](const Crossing& border) {
      sums = minus(sums, times(border.normal, scale * border.inflow()));
      for (int axis = 0; axis < 3; ++axis)
        spread[axis] = plus(spread[axis], times(border.normal, border.area * border.normal[axis]));
    });
    const double trace = spread[0][0] + spread[1][1] + spread[2][2];
    if (trace == 0) return {};
    for (int axis = 0; axis < 3; ++axis) spread[axis][axis] += 1e-10 * trace;
    return times({dot(sums, cross(spread[1], spread[2])), dot(sums, cross(spread[2], spread[0])),
                  dot(sums, cross(spread[0], spread[1]))},
                 1 / dot(spread[0], cross(spread[1], spread[2])));
  }

  KERNOS_INLINE Vector3 position(const Node& node) const {
    return node.row < 0 ? Vector3{} : as_vector(model.nodes.form(node.row).position);
  }

  // Along the node's gradient, to a point that is measured from the cell's centre.
  KERNOS_INLINE double at(const Node& node, const Vector3& point) const {
    const Vector3 way = minus(point, position(node));
    const Vector3 carried = flux(node);
    double value = of(node);
    for (int axis = 0; axis < 3; ++axis) {
      const double conductivity = model.medium.conductivity(model.medium.place(node.offset),
                                                            as_vector(step_along({}, axis, 1)));
      if (conductivity > 0) value -= carried[axis] * way[axis] / conductivity;
    }
    return value;
  }

  // At the centre, for a first node that may have been moved from there. It stays within the
  // values around it.
  KERNOS_INLINE double at_centre(const Node& node) const {
    if (node.row < 0 || shows_nodes || dot(position(node), position(node)) == 0) return of(node);
    double least = 0;
    double greatest = 0;
    model.visit_listed(node, stored, [&](const Crossing& border) {
      const double rise =
          border.rate > 0 && border.gain == 0 ? scale * border.difference : rise_to(node, border);
      least = std::min(least, rise);
      greatest = std::max(greatest, rise);
    });
    return std::clamp(at(node, {}), of(node) + least, of(node) + greatest);
  }
};

// What snapshots and probes take.
template <class Real>
struct CentreValues {
  FieldView<Real> field;

  KERNOS_INLINE double operator()(const Index3& cell) const {
    return field.at_centre(field.first_node(cell));
  }
};

}  // namespace kernos::diffusion
