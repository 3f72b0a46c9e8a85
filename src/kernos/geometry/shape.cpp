#include "kernos/geometry/shape.hpp"

#include <cmath>

namespace kernos::geometry {
namespace {

double dot(const Vector3& a, const Vector3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Vector3 difference(const Vector3& a, const Vector3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

bool is_inside(const Block& block, const Vector3& point, double margin) {
  for (int axis = 0; axis < 3; ++axis) {
    if (point[axis] < block.low[axis] - margin || point[axis] > block.high[axis] + margin) {
      return false;
    }
  }
  return true;
}

bool is_inside(const Sphere& sphere, const Vector3& point, double margin) {
  const Vector3 arm = difference(point, sphere.centre);
  return std::sqrt(dot(arm, arm)) <= sphere.radius + margin;
}

bool is_inside(const Cylinder& cylinder, const Vector3& point, double margin) {
  Vector3 arm = difference(point, cylinder.centre);
  const double height = dot(arm, cylinder.axis);
  for (int axis = 0; axis < 3; ++axis) arm[axis] -= height * cylinder.axis[axis];
  return std::abs(height) <= cylinder.length / 2 + margin &&
         std::sqrt(dot(arm, arm)) <= cylinder.radius + margin;
}

Block around(const Vector3& centre, const Vector3& reach) {
  return {difference(centre, reach),
          {centre[0] + reach[0], centre[1] + reach[1], centre[2] + reach[2]}};
}

Block bounding_block(const Block& block) { return block; }

Block bounding_block(const Sphere& sphere) {
  return around(sphere.centre, {sphere.radius, sphere.radius, sphere.radius});
}

Block bounding_block(const Cylinder& cylinder) {
  Vector3 reach{};
  for (int axis = 0; axis < 3; ++axis) {
    const double slant = std::abs(cylinder.axis[axis]);
    reach[axis] = cylinder.radius + (slant > 0 ? slant * cylinder.length / 2 : 0);
  }
  return around(cylinder.centre, reach);
}

}  // namespace

bool contains(const Shape& shape, const Vector3& point, double margin) {
  return std::visit([&](const auto& solid) { return is_inside(solid, point, margin); }, shape);
}

Block bounds_of(const Shape& shape) {
  return std::visit([](const auto& solid) { return bounding_block(solid); }, shape);
}

}  // namespace kernos::geometry
