#pragma once

#include <limits>
#include <variant>

#include "kernos/core/box.hpp"

namespace kernos::geometry {

struct Block {
  Vector3 low{};
  Vector3 high{};
};

struct Sphere {
  Vector3 centre{};
  double radius = 0;
};

struct Cylinder {
  Vector3 centre{};
  Vector3 axis{0, 0, 1};  // of unit length
  double radius = 0;
  double length = std::numeric_limits<double>::infinity();
};

using Shape = std::variant<Block, Sphere, Cylinder>;

// Whether the point lies inside the shape, or within `margin` of its surface.
bool contains(const Shape& shape, const Vector3& point, double margin);

Block bounds_of(const Shape& shape);

}  // namespace kernos::geometry
