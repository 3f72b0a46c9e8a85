#pragma once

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

struct EdgeSurvey {
  std::int64_t open_edges = 0;  // with an odd number of triangles
  Vector3 open_corner{};        // an end of one of them
  bool is_oriented = true;      // every edge is run through as often in each direction
};

EdgeSurvey survey_edges(const std::vector<Triangle>& triangles);

}  // namespace kernos::geometry
