// Flat convex polygons in a cell. Positions are measured from the cell's centre.
#pragma once

#include <span>

#include "kernos/core/vector.hpp"

namespace kernos::geometry {

// A shape's surface, as far as one cell sees it.
struct Plane {
  Vector3 normal{};  // of unit length, out of the form
  double offset = 0;
  double slack = 0;  // how far the true surface strays from it
  int shape = 0;

  double height(const Vector3& point) const { return dot(normal, point) - offset; }
};

// Bit k is set above plane k.
using Sides = std::uint32_t;
inline constexpr int most_planes = 24;

// A cell's extent along a direction.
inline double width_along(const Vector3& normal, const Vector3& spacing) {
  return dot({std::abs(normal[0]), std::abs(normal[1]), std::abs(normal[2])}, spacing);
}

struct Polygon {
  std::array<Vector3, 2 * most_planes + 10> corners;  // NOLINT(*-member-init): written before read
  int size = 0;

  struct Measure {
    double area = 0;
    Vector3 centroid{};
  };

  void add(const Vector3& corner) { corners[size++] = corner; }
  std::span<const Vector3> points() const { return std::span(corners).first(size); }

  // The least and the greatest.
  std::array<double, 2> heights(const Plane& plane) const;
  Measure measure() const;

  // The parts below and above. A corner on the plane goes to both.
  std::array<Polygon, 2> split(const Plane& plane) const;
  // The part within `half` of the centre along each axis.
  Polygon within(const Vector3& half) const;
};

Polygon face_of_cell(int face, const Vector3& spacing);
Polygon section_of_cell(const Plane& plane, const Vector3& spacing);

// Cuts the polygon by all planes but the `skipped`, and calls visit(fragment, sides).
template <class Visit>
void visit_fragments(const Polygon& polygon, std::span<const Plane> planes, std::uint64_t skipped,
                     double hair, const Visit& visit, std::uint64_t sides = 0, int first = 0) {
  for (int k = first; k < std::ssize(planes); ++k) {
    const std::uint64_t bit = std::uint64_t{1} << k;
    if ((skipped & bit) != 0) continue;
    const auto [least, greatest] = polygon.heights(planes[k]);
    if (least < -hair && greatest > hair) {
      const std::array<Polygon, 2> parts = polygon.split(planes[k]);
      visit_fragments(parts[0], planes, skipped, hair, visit, sides, k + 1);
      return visit_fragments(parts[1], planes, skipped, hair, visit, sides | bit, k + 1);
    }
    if (greatest > hair) sides |= bit;
  }
  visit(polygon.measure(), sides);
}

}  // namespace kernos::geometry
