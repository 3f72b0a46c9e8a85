#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernos/core/triangle.hpp"
#include "kernos/geometry/primitives.hpp"

namespace kernos::geometry {

// Applied in this order, about the file's origin.
struct Placement {
  Vector3 scale{1, 1, 1};
  Vector3 degrees{};  // about x, then y, then z
  Vector3 shift{};
};

void place(std::vector<Triangle>& triangles, const Placement& placement);

Block bounds_of(const Triangle& triangle);
Block bounds_of(const std::vector<Triangle>& triangles);

// Of twice the triangle's area.
constexpr Vector3 normal_of(const Triangle& corners) {
  return cross(minus(corners[1], corners[0]), minus(corners[2], corners[0]));
}

constexpr Vector3 middle_of(const Triangle& corners) {
  return times(plus(corners[0], plus(corners[1], corners[2])), 1.0 / 3);
}

// The same for equal points.
std::uint64_t hash_of(const Vector3& point);

// A triangle's side, from one corner to the next.
struct EdgeUse {
  std::uint64_t key;     // the same in both directions
  std::uint32_t corner;  // three to a triangle
  int direction;         // 1 or -1
};

// Visits each edge, with all its uses and the sum of their directions.
void visit_edges(const std::vector<Triangle>& triangles,
                 const std::function<void(std::span<const EdgeUse>, int)>& visit);

struct EdgeSurvey {
  std::int64_t open_edges = 0;  // with an odd number of triangles
  Vector3 open_corner{};        // an end of one of them
  bool is_oriented = true;      // every edge is run through as often in each direction
};

EdgeSurvey survey_edges(const std::vector<Triangle>& triangles);

}  // namespace kernos::geometry
