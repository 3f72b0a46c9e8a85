// Where a rigid body is and how it moves, in lattice units.
#pragma once

#include <numbers>

#include "kernos/lbm/moving/parts.hpp"

namespace kernos::lbm {

// A force with its torque about a centre of mass, or a momentum with its angular one.
struct Wrench {
  Vector3 linear{};
  Vector3 angular{};

  KERNOS_INLINE static Wrench at(const Vector3& arm, const Vector3& linear) {
    return {linear, cross(arm, linear)};
  }
  KERNOS_INLINE void add(const Wrench& other, double factor = 1) {
    linear = plus(linear, times(other.linear, factor));
    angular = plus(angular, times(other.angular, factor));
  }
};

struct Pose {
  Vector3 centre{};  // of mass
  Matrix3 turn{};
  Vector3 velocity{};
  Vector3 spin{};

  KERNOS_INLINE Vector3 turned(const Arm& arm) const { return product(turn, as_vector(arm)); }
  KERNOS_INLINE Vector3 velocity_at(const Vector3& arm) const {
    return plus(velocity, cross(spin, arm));
  }
};

// At rest. given(k) is the translation along axis k, and from 3 on the degrees about one.
template <class Given>
KERNOS_INLINE Pose placed_by(const Part& part, double cell, const Given& given) {
  Pose pose{plus(part.home, part.pivot), diagonal(1)};
  for (int axis = 0; axis < 3; ++axis) {
    pose.centre[axis] += given(axis) / cell;
    const double angle = given(3 + axis) * std::numbers::pi / 180;
    if (angle != 0) pose.turn = product(rotation_by(times(part.axes[axis], angle)), pose.turn);
  }
  pose.centre = minus(pose.centre, product(pose.turn, part.pivot));
  return pose;
}

// All that changes of a part. A checkpoint holds it as a row of numbers.
struct PartState {
  Pose now;
  Pose pushing;  // with which the last step's forces were spread
  Wrench load;   // of the fluid, in that step
  // Of the fluid inside, at that step: as if it moved with the body, and the rest.
  Wrench carried, slipping;
  double has_stepped = 0;
  double peak_speed = 0;
  double overlap = 0;
};

}  // namespace kernos::lbm
