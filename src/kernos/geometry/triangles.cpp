#include "kernos/geometry/triangles.hpp"

#include <bit>
#include <numbers>
#include <tuple>

#include "kernos/core/hash.hpp"
#include "kernos/geometry/sorting.hpp"

namespace kernos::geometry {

std::uint64_t hash_of(const Vector3& point) {
  std::uint64_t hash = 0;
  // Adding 0 makes one zero of -0 and 0.
  for (const double part : point)
    hash = random_bits(hash ^ std::bit_cast<std::uint64_t>(part + 0.0), 0);
  return hash;
}

void place(std::vector<Triangle>& triangles, const Placement& placement) {
  const Vector3 angles = times(placement.degrees, std::numbers::pi / 180);
  const Vector3 cosines{std::cos(angles[0]), std::cos(angles[1]), std::cos(angles[2])};
  const Vector3 sines{std::sin(angles[0]), std::sin(angles[1]), std::sin(angles[2])};
  for (Triangle& triangle : triangles) {
    for (Vector3& point : triangle) {
      for (int axis = 0; axis < 3; ++axis) point[axis] *= placement.scale[axis];
      for (int axis = 0; axis < 3; ++axis) {
        double& a = point[(axis + 1) % 3];
        double& b = point[(axis + 2) % 3];
        std::tie(a, b) =
            std::pair(cosines[axis] * a - sines[axis] * b, sines[axis] * a + cosines[axis] * b);
      }
      point = plus(point, placement.shift);
    }
  }
}

Block bounds_of(const Triangle& triangle) {
  return enclosing(around_segment(triangle[0], triangle[1], 0), {triangle[2], triangle[2]});
}

Block bounds_of(const std::vector<Triangle>& triangles) {
  Block bounds = bounds_of(triangles.at(0));
  for (const Triangle& triangle : triangles) bounds = enclosing(bounds, bounds_of(triangle));
  return bounds;
}

void visit_edges(const std::vector<Triangle>& triangles,
                 const std::function<void(std::span<const EdgeUse>, int)>& visit) {
  std::vector<EdgeUse> edges;
  edges.reserve(3 * triangles.size());
  for (std::size_t k = 0; k < triangles.size(); ++k) {
    const std::array hashes{hash_of(triangles[k][0]), hash_of(triangles[k][1]),
                            hash_of(triangles[k][2])};
    for (int corner = 0; corner < 3; ++corner) {
      const std::uint64_t from = hashes[corner];
      const std::uint64_t to = hashes[(corner + 1) % 3];
      if (from != to)
        edges.push_back(
            {from + to, static_cast<std::uint32_t>(3 * k + corner), from < to ? 1 : -1});
    }
  }
  sort_hashed(std::span(edges), [](const EdgeUse& use) { return std::pair(use.key, use.corner); });
  for (auto first = edges.begin(), end = first; first != edges.end(); first = end) {
    int balance = 0;
    for (; end != edges.end() && end->key == first->key; ++end) balance += end->direction;
    visit({first, end}, balance);
  }
}

EdgeSurvey survey_edges(const std::vector<Triangle>& triangles) {
  EdgeSurvey survey;
  visit_edges(triangles, [&](std::span<const EdgeUse> uses, int balance) {
    if (balance != 0) survey.is_oriented = false;
    if (balance % 2 == 0) return;
    ++survey.open_edges;
    survey.open_corner = triangles[uses[0].corner / 3][uses[0].corner % 3];
  });
  return survey;
}

}  // namespace kernos::geometry
