#include "kernos/geometry/cuts/polygon.hpp"

#include "kernos/core/grid.hpp"

namespace kernos::geometry {

std::array<double, 2> Polygon::heights(const Plane& plane) const {
  std::array<double, 2> range{HUGE_VAL, -HUGE_VAL};
  for (const Vector3& corner : points())
    range = {std::min(range[0], plane.height(corner)), std::max(range[1], plane.height(corner))};
  return range;
}

Polygon::Measure Polygon::measure() const {
  Measure total;
  for (int k = 2; k < size; ++k) {
    const Vector3 first = minus(corners[k - 1], corners[0]);
    const Vector3 second = minus(corners[k], corners[0]);
    const double area = norm(cross(first, second)) / 2;
    total = {total.area + area, plus(total.centroid, times(plus(first, second), area / 3))};
  }
  if (total.area > 0) total.centroid = plus(corners[0], times(total.centroid, 1 / total.area));
  return total;
}

std::array<Polygon, 2> Polygon::split(const Plane& plane) const {
  std::array<Polygon, 2> parts;
  for (int k = 0; k < size; ++k) {
    const Vector3& next = corners[k + 1 < size ? k + 1 : 0];
    const double here = plane.height(corners[k]);
    const double there = plane.height(next);
    if (here <= 0) parts[0].add(corners[k]);
    if (here >= 0) parts[1].add(corners[k]);
    if (here * there >= 0) continue;
    for (Polygon& part : parts) part.add(between(corners[k], next, here / (here - there)));
  }
  return parts;
}

Polygon Polygon::within(const Vector3& half) const {
  Polygon inside;
  for (const Vector3& corner : points()) inside.add(corner);
  for (int face = 0; face < face_count; ++face) {
    Plane side{{}, half[axis_of(face)]};
    side.normal[axis_of(face)] = is_high(face) ? 1 : -1;
    if (inside.heights(side)[1] <= 0) continue;
    const std::array<Polygon, 2> parts = inside.split(side);
    inside.size = 0;
    for (const Vector3& corner : parts[0].points()) inside.add(corner);
  }
  return inside;
}

Polygon face_of_cell(int face, const Vector3& spacing) {
  const int axis = axis_of(face);
  Polygon polygon;
  for (int k = 0; k < 4; ++k) {
    Vector3 corner = times(spacing, 0.5);
    corner[axis] *= is_high(face) ? 1 : -1;
    corner[(axis + 1) % 3] *= k < 2 ? 1 : -1;
    corner[(axis + 2) % 3] *= k == 0 || k == 3 ? 1 : -1;
    polygon.add(corner);
  }
  return polygon;
}

// The face that the plane most nearly follows, moved onto it.
Polygon section_of_cell(const Plane& plane, const Vector3& spacing) {
  const int axis = main_axis_of(plane.normal);
  Polygon polygon = face_of_cell(2 * axis, spacing);
  for (Vector3& corner : std::span(polygon.corners).first(4))
    corner[axis] -= plane.height(corner) / plane.normal[axis];
  return polygon.within(times(spacing, 0.5));
}

}  // namespace kernos::geometry
