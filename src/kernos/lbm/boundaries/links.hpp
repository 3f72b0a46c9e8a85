// The links that lead from a fluid cell into a body, a thin wall or an opening.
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
  // Where it would lead if nothing were in the way. `solid` is that cell, or else the fluid one.
  enum class End : std::uint8_t { solid, fluid, face } end = End::solid;
  std::uint16_t part = geometry::Wall::no_part;  // of a mesh
};

// Where a link meets an opening, half-way along.
struct OpeningLink {
  Vector3 at;
  Vector3 normal;  // into the fluid
  double speed;    // of a developed flow at a rate of 1, in lattice units
  int opening;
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
  // Those into bodies, those through thin walls and those through openings. The first two run by
  // body, then direction, then cell, and the last by cell.
  std::vector<Link> list;
  std::vector<std::int64_t> body_start;    // where each body's links begin, and the end
  std::vector<double> wall_momentum;       // 6 w c.u at each link's wall; empty if no body moves
  std::vector<std::int64_t> thin_start{};  // as body_start, with the backs of discs as one more
  std::vector<OpeningLink> at_openings{};  // for the end of the list
  std::vector<double> opening_weights{};   // the sum of each one's w, over all ranks
  // A link knows the pressure at its cell's centre. This is the density that a developed flow of 1
  // loses between each opening and those centres.
  std::vector<double> opening_resistances{};
  std::vector<Box> swept{};  // all cells that moving bodies may ever push

  std::span<const Link> into_bodies() const { return std::span(list).first(body_start.back()); }
  std::span<const Link> through_thin_walls() const {
    return std::span(list).subspan(thin_start[0], thin_start.back() - thin_start[0]);
  }
};

// For steps, a near wall with no fluid behind it is taken to be half-way, as Bouzidi's rule needs.
// A creeping flow's walls stay in place, and it needs no list into bodies that are all staircases.
enum class LinksFor { steps, creeping_flow };

// Those of the owned fluid cells.
Links find_links(const Settings& settings, const geometry::Labels& labels,
                 LinksFor use = LinksFor::steps);

}  // namespace kernos::lbm
