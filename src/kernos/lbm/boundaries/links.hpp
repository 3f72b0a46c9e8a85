// The links that lead from a fluid cell into a body.
#pragma once

#include <vector>

#include "kernos/core/layout.hpp"
#include "kernos/geometry/labels.hpp"
#include "kernos/lbm/settings.hpp"

namespace kernos::lbm {

struct Link {
  std::uint32_t fluid;  // offsets in the layout
  std::uint32_t solid;
  std::uint32_t behind;  // the cell on the fluid's other side, unless the wall is half-way
  float fraction;        // of the way from the fluid's centre to the solid's, where the wall is
  std::uint8_t direction;
  std::array<std::int8_t, 3> velocity;  // on reaching the body
  bool via_mirror;  // through a slip face, which bounces it back: only its force is missing
};

// The linear interpolation of Bouzidi, Firdaouss and Lallemand (2001). `other` is what arrives from
// the cell behind if the wall is nearer than half-way, and else what has just left for it.
template <class Real>
constexpr Real interpolated_bounce_back(Real twice_fraction, Real sent, Real other,
                                        Real wall_momentum) {
  if (twice_fraction == 1) return sent - wall_momentum;
  return twice_fraction < 1 ? other + twice_fraction * (sent - other) - wall_momentum
                            : other + (sent - other - wall_momentum) / twice_fraction;
}

struct Links {
  std::vector<Link> list;                // by body, then direction, then cell
  std::vector<std::int64_t> body_start;  // where each body's links begin, and the end
  std::vector<double> wall_momentum;     // 6 w c.u at each link's wall; empty if no body moves
};

// Those of the owned fluid cells.
Links find_links(const Settings& settings, const geometry::Labels& labels);

}  // namespace kernos::lbm
