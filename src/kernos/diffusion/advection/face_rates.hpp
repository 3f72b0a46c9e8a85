// A flow on the cells' faces: the velocity along each axis, over the cell's size.
#pragma once

#include "kernos/device/array.hpp"
#include "kernos/device/sites.hpp"
#include "kernos/diffusion/solver.hpp"
#include "kernos/linear/rows.hpp"

namespace kernos::diffusion {

// Each axis has an array with every cell's high face, followed by the domain's low face.
template <class Real>
struct FaceRates {
  std::array<Real*, 3> arrays;

  KERNOS_INLINE Real& at(const Layout& layout, const Site& site, int face) const {
    const int axis = axis_of(face);
    if (is_high(face)) return arrays[axis][site.offset];
    if ((site.faces & bit_of(face)) == 0) return arrays[axis][site.beyond(face)];
    const std::array<int, 3>& index = site.index;
    return arrays[axis][layout.size + layout.offset_on_face(axis, index[0], index[1], index[2])];
  }

  KERNOS_INLINE Real inward(const Layout& layout, const Site& site, int face) const {
    return is_high(face) ? -at(layout, site, face) : at(layout, site, face);
  }
};

template <class Real>
struct Flow {
  std::array<Array<Real>, 3> arrays;
  Projection projection;
  double fastest = 0;  // the largest sum of a cell's six rates

  FaceRates<Real> rates() const { return {{arrays[0].data(), arrays[1].data(), arrays[2].data()}}; }
};

template <class Real>
Flow<Real> allocate_flow(const Grid& grid, const Layout& layout) {
  Flow<Real> flow;
  for (int axis = 0; axis < 3; ++axis) {
    flow.arrays[axis] = allocate_zeros<Real>("kernos::diffusion::face_rates",
                                             layout.size + grid.layer_on(2 * axis).size());
  }
  return flow;
}

// For each owned cell, the faces that a flow may pass, as bits. If there are any, these may be set
// too.
inline constexpr unsigned is_whole_bit = 1U << face_count;    // it is not listed
inline constexpr unsigned is_on_open_bit = 2U << face_count;  // on an open face of the domain
Array<std::uint8_t> find_passages(const Settings& settings, const Layout& layout,
                                  const linear::RowLayout& listed);

// The nearest flow to the given one that passes no wall and has no divergence in any cell. It is
// laid out for values of type Real.
template <class Real>
Flow<Real> project_flow(const Settings& settings);
template <>
Flow<float> project_flow(const Settings& settings);
template <>
Flow<double> project_flow(const Settings& settings);

}  // namespace kernos::diffusion
