// What a flow carries through a cell's faces: the upwind value, continued to the face along a slope
// that van Leer's monotonised central limiter bounds.
#pragma once

#include "kernos/diffusion/advection/face_rates.hpp"
#include "kernos/diffusion/model.hpp"

namespace kernos::diffusion {

// From a cell's centre to its face, given the differences to the cells behind and ahead.
template <class Real>
KERNOS_INLINE Real half_slope(Real behind, Real ahead) {
  const Real central = (behind + ahead) / 4;
  const Real low = std::min(std::min(behind, ahead), central);
  const Real high = std::max(std::max(behind, ahead), central);
  return std::max(low, Real{0}) + std::min(high, Real{0});
}

template <class Real>
struct Carrier {
  ModelView<Real> model;
  FaceRates<Real> rates;
  const Real* field;
  const Real* ghost_slopes;  // each towards the rank's box; a ghost lacks the cell behind it
  unsigned shared_sides;     // as bits

  KERNOS_INLINE Real inward(const Site& site, int face) const {
    return rates.inward(model.layout, site, face);
  }

  // A body's value must not bend it. On a face of the domain the cell stands behind itself.
  KERNOS_INLINE Real slope_towards(const Site& site, int face) const {
    const std::int64_t behind = site.beyond(face ^ 1);
    if (model.medium.place(behind).label != 0) return 0;
    const Real value = field[site.offset];
    return half_slope(value - field[behind], field[site.beyond(face)] - value);
  }

  // The value that comes in through a face, less the cell's own.
  KERNOS_INLINE Real entering(const Site& site, int face) const {
    const Real value = field[site.offset];
    if ((site.faces & bit_of(face)) != 0)
      return (model.faces.driven & bit_of(face)) != 0 ? model.on_face(site, face).given - value : 0;
    const Axis& along = model.layout.axes[axis_of(face)];
    const int index = site.index[axis_of(face)];
    const bool is_end = index == (is_high(face) ? along.cells - 1 : 0);
    Site other = site;
    other.offset = site.beyond(face);
    const Real difference = field[other.offset] - value;
    if (is_end && (shared_sides & bit_of(face)) != 0)
      return difference + ghost_slopes[other.offset];
    other.steps[face ^ 1] = -site.steps[face];
    other.steps[face] = is_high(face) ? along.up(is_end ? 0 : index + 1)
                                      : along.down(is_end ? along.cells - 1 : index - 1);
    return difference + slope_towards(other, face ^ 1);
  }

  // The value on the face less the cell's own, for a flow of that inward rate.
  KERNOS_INLINE Real excess(const Site& site, int face, Real rate) const {
    if (rate == 0) return 0;
    return rate > 0 ? entering(site, face) : slope_towards(site, face);
  }

  // Differences keep a uniform field exactly so. They conserve because the rates add up to 0.
  KERNOS_INLINE Real gain(const Site& site) const {
    Real sum = 0;
    unroll<face_count>([&](auto face) {
      const Real rate = inward(site, face);
      sum = multiply_add(rate, excess(site, face, rate), sum);
    });
    return sum;
  }

  // Of the value itself, per volume.
  KERNOS_INLINE double inflow(const Site& site, int face) const {
    const Real rate = inward(site, face);
    return static_cast<double>(rate) * (static_cast<double>(field[site.offset]) +
                                        static_cast<double>(excess(site, face, rate)));
  }
};

}  // namespace kernos::diffusion
