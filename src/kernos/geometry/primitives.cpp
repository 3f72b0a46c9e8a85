#include "kernos/geometry/primitives.hpp"

namespace kernos::geometry {

bool contains(const Block& block, const Vector3& point, double margin) {
  for (int axis = 0; axis < 3; ++axis) {
    if (point[axis] < block.low[axis] - margin || point[axis] > block.high[axis] + margin) {
      // A 2D box is flat in z, and a negative margin must not empty it.
      if (block.low[axis] != block.high[axis] || point[axis] != block.low[axis]) return false;
    }
  }
  return true;
}

bool contains(const Sphere& sphere, const Vector3& point, double margin) {
  return norm(minus(point, sphere.centre)) <= sphere.radius + margin;
}

bool contains(const Cylinder& cylinder, const Vector3& point, double margin) {
  const Vector3 arm = minus(point, cylinder.centre);
  const double height = dot(arm, cylinder.axis);
  return std::abs(height) <= cylinder.length / 2 + margin &&
         norm(minus(arm, times(cylinder.axis, height))) <= cylinder.radius + margin;
}

Block bounds_of(const Sphere& sphere) {
  return around_segment(sphere.centre, sphere.centre, sphere.radius);
}

Block bounds_of(const Cylinder& cylinder) {
  Vector3 reach{};
  for (int axis = 0; axis < 3; ++axis) {
    if (cylinder.axis[axis] != 0) reach[axis] = cylinder.axis[axis] * cylinder.length / 2;
  }
  return around_segment(minus(cylinder.centre, reach), plus(cylinder.centre, reach),
                        cylinder.radius);
}

Vector3 normal_at(const Block& block, const Vector3& point) {
  Vector3 normal{};
  double least = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < 3; ++axis) {
    for (const double side : {block.low[axis], block.high[axis]}) {
      if (block.low[axis] == block.high[axis] || std::abs(point[axis] - side) >= least) continue;
      least = std::abs(point[axis] - side);
      normal = {};
      normal[axis] = side == block.low[axis] ? -1 : 1;
    }
  }
  return normal;
}

Vector3 normal_at(const Sphere& sphere, const Vector3& point) {
  return minus(point, sphere.centre);
}

Vector3 normal_at(const Cylinder& cylinder, const Vector3& point) {
  const Vector3 arm = minus(point, cylinder.centre);
  const double height = dot(arm, cylinder.axis);
  const Vector3 radial = minus(arm, times(cylinder.axis, height));
  const bool is_on_end = cylinder.length / 2 - std::abs(height) < cylinder.radius - norm(radial);
  return is_on_end ? times(cylinder.axis, height) : radial;
}

Block enclosing(const Block& a, const Block& b) {
  Block both;
  for (int axis = 0; axis < 3; ++axis) {
    both.low[axis] = std::min(a.low[axis], b.low[axis]);
    both.high[axis] = std::max(a.high[axis], b.high[axis]);
  }
  return both;
}

Block around_segment(const Vector3& from, const Vector3& to, double margin) {
  const Block tight = enclosing({from, from}, {to, to});
  return {minus(tight.low, {margin, margin, margin}), plus(tight.high, {margin, margin, margin})};
}

}  // namespace kernos::geometry
