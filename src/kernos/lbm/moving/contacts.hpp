// Keeps free bodies out of each other, of the other bodies and of the walls. A contact is a spring
// with a damper and no friction, as stiff as a step allows. A thread takes one patch and one part.
#pragma once

#include "kernos/lbm/moving/band.hpp"
#include "kernos/lbm/moving/pose.hpp"

namespace kernos::lbm {

struct ContactSums {
  static constexpr double scale = 0x1p28;

  std::array<Whole, 6> wrench;
  unsigned facets;  // that touch; they share one spring
  int deepest;      // in thousandths of a cell

  KERNOS_INLINE Wrench total() const {
    Wrench sum;
    for (int axis = 0; axis < 3; ++axis) {
      sum.linear[axis] = value_of(wrench[axis]) / scale;
      sum.angular[axis] = value_of(wrench[3 + axis]) / scale;
    }
    return sum;
  }
};

struct Contacts {
  Grid grid;
  unsigned walls;  // the faces, as bits
  const Part* parts;
  const PartState* states;
  const Facet* facets;
  const Patch* patches;
  const int* nearest_facets;
  ContactSums* sums;
  bool only_counts;  // in the first of two passes

  KERNOS_INLINE void meet(std::int64_t number, int other) const {
    const Patch& patch = patches[number];
    const int own = patch.part;
    if (own == other) return is_free(own) ? meet_walls(patch) : void();
    // Facets press on what knows its inside: a ball or a free body. Two balls meet once.
    const bool is_ball = patch.begin == patch.end;
    if (is_ball ? own > other || !parts[other].is_ball : !parts[other].is_ball && !is_free(other))
      return;
    const Vector3 apart = from_centre(other, place_of(own, patch.centre));
    const double reach = patch.radius + parts[other].reach + (is_ball ? 0 : 1);
    if (!(dot(apart, apart) < reach * reach) || (!is_free(own) && !is_free(other))) return;
    if (is_ball) {
      const double distance = std::sqrt(dot(apart, apart)) + 1e-30;
      const Vector3 normal = times(apart, -1 / distance);
      return press({own, other, times(normal, patch.radius), times(normal, -parts[other].reach),
                    normal, reach - distance, false});
    }
    for (int k = patch.begin; k < patch.end; ++k) meet_facet(own, facets[k], other);
  }

 private:
  // The normal points from the first to the second. Either may be -1, for what is at rest.
  struct Touch {
    int first, second;
    Vector3 first_arm, second_arm;
    Vector3 normal;
    double depth;
    bool is_facet;
  };

  KERNOS_INLINE bool is_free(int part) const { return part >= 0 && parts[part].is_free(); }

  KERNOS_INLINE Vector3 turned(int part, const Vector3& arm) const {
    return part < 0 ? arm : product(states[part].now.turn, arm);
  }
  KERNOS_INLINE Vector3 place_of(int part, const Vector3& arm) const {
    return part < 0 ? arm : plus(states[part].now.centre, turned(part, arm));
  }

  // To the nearest periodic image.
  KERNOS_INLINE Vector3 from_centre(int part, const Vector3& place) const {
    Vector3 arm = minus(place, states[part].now.centre);
    for (int axis = 0; axis < 3; ++axis) {
      const auto period = static_cast<double>(grid.cells[axis]);
      if (grid.periodic[axis]) arm[axis] -= period * std::rint(arm[axis] * (1 / period));
    }
    return arm;
  }

  KERNOS_INLINE void meet_walls(const Patch& patch) const {
    const int own = patch.part;
    for (int face = 0; face < face_count; ++face) {
      const int axis = axis_of(face);
      const Vector3 normal = as_vector(step_along({}, axis, is_high(face) ? 1 : -1));
      const auto depth_of = [&](const Vector3& arm) {
        return normal[axis] * (states[own].now.centre[axis] + arm[axis] + 0.5 -
                               static_cast<double>(is_high(face) ? grid.cells[axis] : 0));
      };
      if ((walls & bit_of(face)) == 0 || depth_of(turned(own, patch.centre)) < -patch.radius)
        continue;
      if (const Vector3 arm = times(normal, patch.radius); patch.begin == patch.end)
        press({own, -1, arm, {}, normal, depth_of(arm), false});
      for (int k = patch.begin; k < patch.end; ++k) {
        const Vector3 arm = turned(own, as_vector(facets[k].at));
        press({own, -1, arm, {}, normal, depth_of(arm), true});
      }
    }
  }

  KERNOS_INLINE void meet_facet(int own, const Facet& facet, int other) const {
    const Part& part = parts[other];
    const Vector3 own_arm = turned(own, as_vector(facet.at));
    const Vector3 facing = turned(own, as_vector(facet.normal));
    Vector3 arm = from_centre(other, place_of(own, as_vector(facet.at)));
    if (part.is_ball) {
      // The facet is a small disc, so that its neighbours make a smooth floor with it.
      constexpr double disc = 0.75;
      const double height = -dot(arm, facing);
      const Vector3 aside = plus(arm, times(facing, height));
      arm = minus(arm, times(aside, disc / std::max(std::sqrt(dot(aside, aside)), +disc)));
      const double distance = std::sqrt(dot(arm, arm));
      if (height <= 0) return;
      return press(
          {own, other, own_arm, arm, times(arm, -1 / distance), part.reach - distance, true});
    }
    const Vector3 inside = product(transposed(states[other].now.turn), arm);
    const Index3 voxel{std::llround(inside[0]), std::llround(inside[1]), std::llround(inside[2])};
    if (!part.voxels.contains(voxel)) return;
    const int nearest = nearest_facets[part.first_voxel + part.voxels.offset_of(voxel)];
    if (nearest < 0) return;
    const Vector3 outwards = as_vector(facets[nearest].normal);
    const Vector3 below = minus(as_vector(facets[nearest].at), inside);
    const double depth = dot(below, outwards);
    const Vector3 normal = times(turned(other, outwards), -1);
    // A facet's plane says nothing far beside it, nor about the back of a thin part.
    if (dot(below, below) < depth * depth + 1 && dot(normal, facing) > 0.1)
      press({own, other, own_arm, arm, normal, depth, true});
  }

  // A push off the centre also turns a body, and so meets less than its mass.
  KERNOS_INLINE double mobility(int part) const {
    if (!is_free(part)) return 0;
    return (parts[part].is_ball ? 1 : 3) / (parts[part].density * parts[part].volume);
  }

  KERNOS_INLINE void press(const Touch& touch) const {
    constexpr double stiffness = 0.1, damping = 0.25;
    if (!(touch.depth > 0)) return;
    // Both sides have counted the facets between them, and perhaps others.
    double shared_by = touch.is_facet ? HUGE_VAL : 1;
    Vector3 approach{};
    for (const int side : {1, -1}) {
      const int part = side > 0 ? touch.first : touch.second;
      if (part < 0) continue;
      if (only_counts && touch.is_facet) Kokkos::atomic_add(&sums[part].facets, 1U);
      if (!only_counts && touch.is_facet && is_free(part))
        shared_by = std::min(shared_by, static_cast<double>(sums[part].facets));
      const Vector3 arm = side > 0 ? touch.first_arm : touch.second_arm;
      approach = plus(approach, times(states[part].now.velocity_at(arm), side));
    }
    if (only_counts) return;
    // Bodies that start inside each other must not shoot apart.
    const double size =
        std::max(stiffness * std::min(touch.depth, 0.5) + damping * dot(approach, touch.normal),
                 0.0) /
        (shared_by * (mobility(touch.first) + mobility(touch.second)));
    for (const int side : {1, -1}) {
      const int part = side > 0 ? touch.first : touch.second;
      if (!is_free(part)) continue;
      const Wrench push = Wrench::at(side > 0 ? touch.first_arm : touch.second_arm,
                                     times(touch.normal, -side * size * ContactSums::scale));
      for (int axis = 0; axis < 3; ++axis) {
        add_whole(sums[part].wrench[axis], push.linear[axis]);
        add_whole(sums[part].wrench[3 + axis], push.angular[axis]);
      }
      Kokkos::atomic_fetch_max(&sums[part].deepest,
                               static_cast<int>(1000 * std::min(touch.depth, 1e6)));
    }
  }
};

}  // namespace kernos::lbm
