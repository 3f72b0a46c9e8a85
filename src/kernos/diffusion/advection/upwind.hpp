// What a flow carries through a cell's faces: the upwind value, continued to the face along a slope
// that van Leer's monotonised central limiter bounds.
#pragma once

#include "kernos/diffusion/advection/face_rates.hpp"
#include "kernos/diffusion/model/model.hpp"

namespace kernos::diffusion {

// Each form is the shortest where it is used.
template <class Real>
KERNOS_INLINE Real lesser(Real a, Real b) {
  if constexpr (on_gpu && sizeof(Real) == 4) return std::fmin(a, b);
  return b < a ? b : a;
}

// From a cell's centre to its face, given the differences to the cells behind and ahead.
template <class Real>
KERNOS_INLINE Real half_slope(Real behind, Real ahead) {
  const Real least =
      lesser(lesser(std::abs(behind), std::abs(ahead)), std::abs(behind + ahead) / 4);
  return (std::copysign(least, behind) + std::copysign(least, ahead)) / 2;
}

// Van Albada's limiter has no corners, so the iterations of a solve can come to rest on it.
template <class Real>
KERNOS_INLINE Real smooth_half_slope(Real behind, Real ahead) {
  const Real product = behind * ahead;
  return product > 0 ? product * (behind + ahead) / (2 * (behind * behind + ahead * ahead)) : 0;
}

// What a face brings in beyond the cell's own value, which `entering` and `leaving` are measured
// from. It has no branch on the flow's direction, which a CPU could not predict.
template <class Real>
KERNOS_INLINE Real carried_in(Real inward_rate, Real entering, Real leaving) {
  const Real incoming = -lesser(-inward_rate, Real{0});
  return multiply_add(incoming, entering, (inward_rate - incoming) * leaving);
}

template <class Real>
struct UpwindFlux {
  ModelView<Real> model;
  FaceRates<Real> rates;
  const Real* field;
  const Real* ghost_slopes;  // each towards the rank's box; a ghost lacks the cell behind it
  unsigned shared_sides;     // as bits
  double capacity = 1;       // of the fluid
  bool is_smooth = false;    // its limiter

  KERNOS_INLINE bool exists() const { return rates.arrays[0] != nullptr; }

  // A flow passes through a cell's first node alone. Per volume of the cell, in units of heat.
  KERNOS_INLINE bool reaches(const Node& node) const {
    return exists() && model.nodes.is_first(node) && model.medium.place(node.offset).label == 0;
  }
  KERNOS_INLINE double heat_gain(const Node& node) const {
    return reaches(node) ? capacity * static_cast<double>(gain(node)) : 0;
  }
  KERNOS_INLINE double heat_rate(const Node& node) const {
    double sum = 0;
    for (int face = 0; face < face_count && reaches(node); ++face)
      sum += capacity * std::abs(static_cast<double>(inward(node, face)));
    return sum;
  }

  KERNOS_INLINE Real inward(const Site& site, int face) const {
    return rates.inward(model.layout, site, face);
  }

  // Towards the cell ahead. A body's value must not bend it. On a face of the domain the cell is
  // its own neighbour, which leaves no slope.
  KERNOS_INLINE Real slope(std::int64_t behind, std::int64_t own, std::int64_t ahead) const {
    const Real before = field[own] - field[behind];
    const Real after = field[ahead] - field[own];
    const Real limited = is_smooth ? smooth_half_slope(before, after) : half_slope(before, after);
    const int bodies = model.medium.place(behind).label | model.medium.place(ahead).label;
    return limited * static_cast<Real>(bodies == 0);
  }

  KERNOS_INLINE Real slope_towards(const Site& site, int face) const {
    return slope(site.beyond(face ^ 1), site.offset, site.beyond(face));
  }

  // The value that would come in through a face, less the cell's own.
  KERNOS_INLINE Real entering(const Site& site, int face) const {
    const Real value = field[site.offset];
    const Axis& along = model.layout.axes[axis_of(face)];
    const std::int64_t other = site.beyond(face);
    int index = site.index[axis_of(face)] + (is_high(face) ? 1 : -1);
    if (index < 0 || index == along.cells) {
      if ((shared_sides & bit_of(face)) != 0) return field[other] - value + ghost_slopes[other];
      if ((model.faces.driven & bit_of(face)) != 0) return model.on_face(site, face).given - value;
      if ((site.faces & bit_of(face)) != 0) return 0;
      index = index < 0 ? along.cells - 1 : 0;
    }
    const std::int64_t further = other + (is_high(face) ? along.up(index) : along.down(index));
    return field[other] - value + slope(further, other, site.offset);
  }

  KERNOS_INLINE Real excess(const Site& site, int face, Real own_slope) const {
    return carried_in(inward(site, face), entering(site, face), own_slope);
  }

  KERNOS_INLINE Real gain_along(const Site& site, int axis) const {
    const Real rise = slope_towards(site, 2 * axis + 1);
    return excess(site, 2 * axis, -rise) + excess(site, 2 * axis + 1, rise);
  }

  // Differences keep a uniform field exactly so. They conserve because the rates add up to 0.
  KERNOS_INLINE Real gain(const Site& site) const {
    return gain_along(site, 0) + gain_along(site, 1) + gain_along(site, 2);
  }

  // Of the value itself, per volume.
  KERNOS_INLINE double inflow(const Site& site, int face) const {
    return static_cast<double>(inward(site, face)) *
               (static_cast<double>(field[site.offset]) + static_cast<double>(model.datum)) +
           static_cast<double>(excess(site, face, slope_towards(site, face)));
  }
};

}  // namespace kernos::diffusion
