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

inline bool meet(const Block& a, const Block& b) {
  return a.low[0] <= b.high[0] && b.low[0] <= a.high[0] && a.low[1] <= b.high[1] &&
         b.low[1] <= a.high[1] && a.low[2] <= b.high[2] && b.low[2] <= a.high[2];
}

// Outwards and of any length, at a point on the surface.
Vector3 normal_at(const Block& block, const Vector3& point);
Vector3 normal_at(const Sphere& sphere, const Vector3& point);
Vector3 normal_at(const Cylinder& cylinder, const Vector3& point);

// The smallest block that holds both.
Block enclosing(const Block& a, const Block& b);

Block around_segment(const Vector3& from, const Vector3& to, double margin);

}  // namespace kernos::geometry
