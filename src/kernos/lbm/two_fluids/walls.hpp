// Which links of a cell are open, and which way the walls beside it face. Found once.
#pragma once

#include <numbers>

#include "kernos/lbm/two_fluids/gate_links.hpp"
#include "kernos/lbm/two_fluids/places.hpp"
#include "kernos/lbm/two_fluids/wall_tilts.hpp"

namespace kernos::two_fluids {

// A wall is stored as a contour: its normal into the fluid, and in the curvature's place the
// cotangent of its contact angle through the heavy fluid.
template <class Lattice, class Real>
class WallFinder {
 public:
  using Walls = ContourArrays<Lattice::dimensions, Real>;

  // `cotangents` is on the device, as cotangents_of gives them.
  WallFinder(const Places<Lattice>& places, const lbm::Settings& settings, const double* cotangents)
      : places_(places), grid_(settings.grid), cotangents_(cotangents) {
    for (int face = 0; face < face_count; ++face) {
      if (settings.faces[face].kind == lbm::FaceKind::wall) solid_faces_ |= bit_of(face);
    }
  }

  static std::vector<double> cotangents_of(const Settings& settings) {
    std::vector<double> list;
    for (const double angle : settings.second.contact_angles)
      list.push_back(std::tan((settings.is_second_heavy() ? 90 - angle : angle - 90) *
                              std::numbers::pi / 180));
    return list;
  }

  // The normal is still rough, and as long as the wall is large. It is 0 unless the wall is solid.
  KERNOS_SHARED void survey(const CutCell& cut, const Walls& rough, const Walls& walls) const {
    constexpr std::array<lbm::Direction, Lattice::size> directions = Lattice::directions;
    constexpr std::array<double, 4> weights = Lattice::weight_by_squared_length;
    const Offset place = places_.place_of(cut.cell);
    std::uint32_t open = 1;
    Vector3 solid{}, other{};
    double weight = 0, cotangent = 0;
    for (int i = 1; i < Lattice::size; ++i) {
      const Vector3 c = as_vector(directions[i]);
      const double w = dot(c, c) == 1 ? weights[1] : weights[2];
      Index3 end = cut.cell;
      const int wall = wall_of(cut, i, directions[i], end);
      if (places_.is_sparse())
        places_.neighbours[(i - 1) * places_.count + place] =
            static_cast<std::uint32_t>(wall == none ? places_.place_of(end) : place);
      if (wall == none) open |= 1U << i;
      if (wall == neutral) other = minus(other, times(c, w));
      if (wall < 0) continue;
      solid = minus(solid, times(c, w));
      weight += w;
      cotangent += w * cotangents_[wall];
    }
    places_.open[place] = open;
    rough.store(place, {as_reals(solid), 0});
    walls.store(place, {direction_of(weight > 0 ? solid : other),
                        static_cast<Real>(weight > 0 ? cotangent / weight : 0)});
  }

  KERNOS_INLINE void tilt(const WallTilt& by, const Walls& rough) const {
    const Offset place = places_.place_at(by.fluid);
    rough.store(place,
                {as_reals(plus(as_vector(rough.load(place).normal), as_vector(by.missing))), 0});
  }

  // Takes the steps out of a staircase, but does not mix the two sides of a gap.
  KERNOS_SHARED void smooth(const Index3& cell, const Walls& rough, const Walls& walls) const {
    const Around<Lattice> around = places_.around(cell);
    const Vector3 own = as_vector(rough.load(around.own()).normal);
    if (size_of(own) < 1e-6) return;
    Vector3 sum = own;
    for (int i = 1; i < Lattice::size; ++i) {
      const Vector3 other = as_vector(rough.load(around.at[i]).normal);
      if (around.is_open(i) && dot(own, other) > 0.3 * size_of(own) * size_of(other))
        sum = plus(sum, other);
    }
    walls.store(around.own(), {direction_of(sum), walls.load(around.own()).curvature});
  }

 private:
  // Slip faces, inlets and outlets are neutral: an interface meets them squarely.
  static constexpr int none = -2, neutral = -1;

  KERNOS_INLINE static Vector<Real> as_reals(const Vector3& v) {
    return {static_cast<Real>(v[0]), static_cast<Real>(v[1]), static_cast<Real>(v[2])};
  }

  KERNOS_INLINE static Vector<Real> direction_of(const Vector3& v) {
    return as_reals(times(v, size_of(v) > 1e-6 ? 1 / size_of(v) : 0));
  }

  // The number of the link's contact angle, or else one of those two. Moves `end` along it.
  KERNOS_INLINE int wall_of(const CutCell& cut, int i, const lbm::Direction& c, Index3& end) const {
    if ((cut.opening >> i & 1U) != 0) return neutral;
    if ((cut.thin >> i & 1U) != 0) return cut.body < 0 ? neutral : face_count + cut.body;
    int wall = none;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t next = end[axis] + c[axis];
      const int face = 2 * axis + (c[axis] > 0 ? 1 : 0);
      if (grid_.periodic[axis] || (next >= 0 && next < grid_.cells[axis])) {
        end[axis] = grid_.has_ghosts(face) ? next : (next + grid_.cells[axis]) % grid_.cells[axis];
      } else {
        wall = std::max(wall, (solid_faces_ & bit_of(face)) != 0 ? face : -1);
      }
    }
    // Behind a neutral face, a body is taken to go on.
    return wall < 0 && places_.label(end) != 0 ? face_count + places_.label(end) - 1 : wall;
  }

  Places<Lattice> places_;
  Grid grid_;
  const double* cotangents_;
  unsigned solid_faces_ = 0;
};

}  // namespace kernos::two_fluids
