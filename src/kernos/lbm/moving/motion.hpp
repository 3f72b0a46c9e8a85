// How a body moves through the grid, in the user's units.
#pragma once

#include <optional>

#include "kernos/core/formula.hpp"
#include "kernos/core/matrix.hpp"

namespace kernos::lbm {

struct Motion {
  // Formulas of t. The body is turned about its pivot, by those degrees about each of the axes in
  // turn, and then moved.
  VectorFormula translate{};
  VectorFormula rotate{};
  Matrix3 axes = diagonal(1);
  // In their place: the body is free, and starts with its velocity and angular velocity.
  std::optional<double> density{};
};

// A moving body now, or one ball of a free list. A free one's pivot is its centre of mass.
struct BodyMotion {
  int body = 0;
  Vector3 home{};      // the pivot, as the shape is given
  Vector3 position{};  // the pivot; it does not jump at a periodic face
  Matrix3 turn{};
  Vector3 velocity{};
  Vector3 angular_velocity{};
  Vector3 force{}, torque{};  // of the fluid, in the last step
  double power = 0;           // that it gave the fluid then
  double peak_speed = 0;
  double overlap = 0;  // the deepest of its contacts so far

  Vector3 place_of(const Vector3& given) const {
    return plus(position, product(turn, minus(given, home)));
  }
  Vector3 as_given(const Vector3& place) const {
    return plus(home, product(transposed(turn), minus(place, position)));
  }
  Vector3 velocity_at(const Vector3& place) const {
    return plus(velocity, cross(angular_velocity, minus(place, position)));
  }
};

}  // namespace kernos::lbm
