// The linear system of a steady state or an implicit step, with no matrix. In each free cell
//   inflow + source - decay capacity u + shift capacity (base - u) = 0.
#pragma once

#include "kernos/diffusion/model/model.hpp"

namespace kernos::diffusion {

struct Equation {
  Box owned;
  ModelView<double> model;
  double shift = 0;
  const double* base = nullptr;

  template <Storage Known = Storage::any>
  KERNOS_INLINE Place place(std::int64_t offset) const {
    return model.medium.place<Known>(offset);
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE bool is_held(std::int64_t offset) const {
    return model.medium.is_held<Known>(place<Known>(offset));
  }

  // Calls visit(neighbour, exchange) for the six faces; with no exchange where there is no other.
  template <Storage Known = Storage::any, class Visit>
  KERNOS_INLINE void visit_neighbours(const Site& site, const Visit& visit) const {
    const Place own = place<Known>(site.offset);
    unroll<face_count>([&](auto face) {
      const double exchange =
          model.medium.exchange<Known>(face, own, place<Known>(site.beyond(face)));
      visit(site.beyond(face), site.steps[face] == 0 ? 0 : exchange);
    });
  }

  // What the cell loses for each unit of its value, other than to cells.
  template <Storage Known = Storage::any>
  KERNOS_INLINE double absorption(const Site& site) const {
    const Place own = place<Known>(site.offset);
    double rate = model.medium.capacity<Known>(own) * (shift + model.medium.decay<Known>(own));
    if ((site.faces & model.faces.driven) == 0) return rate;
    unroll<face_count>(
        [&](auto face) { rate += model.faces.feedback[face] * model.face_cell(site, face).rate; });
    return rate;
  }

  // The same with held neighbours, which do not give it back either.
  KERNOS_INLINE double anchorage(const Site& site) const {
    double rate = absorption(site);
    visit_neighbours(site, [&](std::int64_t other, double exchange) {
      if (is_held(other)) rate += exchange;
    });
    return rate;
  }

  // The matrix's row times a correction, which is 0 in held cells. Differences come first, or a
  // good conductor's rounding would drown a poor one's flux.
  template <Storage Known>
  KERNOS_INLINE double product(const Site& site, const float* correction) const {
    const auto own = static_cast<double>(correction[site.offset]);
    double sum = absorption<Known>(site) * own;
    visit_neighbours<Known>(site, [&](std::int64_t other, double exchange) {
      sum = multiply_add(exchange, own - static_cast<double>(correction[other]), sum);
    });
    return is_held<Known>(site.offset) ? 0 : sum;
  }
};

}  // namespace kernos::diffusion
