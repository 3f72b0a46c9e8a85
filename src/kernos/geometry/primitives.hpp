// Shapes with a formula.
#pragma once

#include <limits>

#include "kernos/core/vector.hpp"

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

// Whether the point lies inside, or within `margin` of the surface.
bool contains(const Block& block, const Vector3& point, double margin);
bool contains(const Sphere& sphere, const Vector3& point, double margin);
bool contains(const Cylinder& cylinder, const Vector3& point, double margin);

inline Block bounds_of(const Block& block) { return block; }
Block bounds_of(const Sphere& sphere);
Block bounds_of(const Cylinder& cylinder);

// The smallest block that holds both.
Block enclosing(const Block& a, const Block& b);

Block around_segment(const Vector3& from, const Vector3& to, double margin);

}  // namespace kernos::geometry
