#include "kernos/geometry/cuts/fitted_planes.hpp"

#include "kernos/geometry/cuts/outline.hpp"

namespace kernos::geometry {
namespace {

// A domain of fewer dimensions has the section of a shape.
Vector3 flattened(Vector3 vector, const Grid& grid) {
  std::fill(vector.begin() + grid.dimensions, vector.end(), 0);
  return vector;
}

struct Cluster {
  double area = 0;
  Vector3 normals{};  // these two are weighted by area
  Vector3 points{};
  std::vector<Vector3> corners{};

  Plane plane() const {
    const Vector3 normal = normalised(normals);
    return {normal, dot(normal, points) / area};
  }

  // Parallel facets are steps of a part, and not one curved surface.
  bool takes(const Vector3& normal, const Vector3& point, double width) const {
    const Plane own = plane();
    const double alike = dot(own.normal, normal);
    return alike > 0.9 && std::abs(own.height(point)) < (alike > 1 - 1e-9 ? 2e-3 : 0.25) * width;
  }
};

}  // namespace

Plane fit_round(const std::function<Vector3(const Vector3&)>& arm_to, double radius,
                const Grid& grid) {
  const auto tangent_near = [&](const Vector3& point) {
    const Vector3 arm = arm_to(point);
    const Vector3 slope = flattened(normalised(arm), grid);
    if (norm(slope) < 1e-6) return Plane{{1, 0, 0}, norm(arm) < radius ? HUGE_VAL : -HUGE_VAL};
    const Vector3 normal = normalised(slope);
    return Plane{normal, dot(normal, point) - (norm(arm) - radius) / norm(slope)};
  };
  Plane plane = tangent_near({});
  if (std::abs(plane.offset) >= width_along(plane.normal, grid.spacing) / 2) return plane;
  Polygon section = section_of_cell(plane, grid.spacing);
  plane = tangent_near(section.measure().centroid);
  section = section_of_cell(plane, grid.spacing);
  const auto gap_at = [&](const Vector3& point) {
    return norm(arm_to(flattened(point, grid))) - radius;
  };
  // The middles of a triangle's sides give the mean of a parabola over it.
  double gaps = 0;
  double areas = 0;
  const std::span<const Vector3> corners = section.points();
  for (int k = 2; k < section.size; ++k) {
    const Triangle triangle{corners[0], corners[k - 1], corners[k]};
    for (int side = 0; side < 3; ++side) {
      const double area = norm(normal_of(triangle));
      gaps += area * gap_at(between(triangle[side], triangle[(side + 1) % 3], 0.5));
      areas += area;
    }
  }
  if (areas > 0) plane.offset -= gaps / areas;
  const Vector3 diagonal = minus(arm_to(flattened(grid.spacing, grid)), arm_to({}));
  plane.slack = dot(diagonal, diagonal) / (8 * radius);
  return plane;
}

std::vector<Plane> fit_triangles(const Mesh& mesh, const Grid& grid, const Vector3& centre) {
  constexpr std::size_t most = 6;
  Vector3 half = times(grid.spacing, 0.5 - thinnest_layer);
  Vector3 middle = centre;
  // A thin slice just beside the middle, where a mesh may end.
  for (int axis = grid.dimensions; axis < 3; ++axis)
    middle[axis] += 1.1 * (half[axis] = thinnest_layer * grid.spacing[axis]);
  std::vector<Cluster> clusters;
  mesh.visit_triangles({minus(middle, half), plus(middle, half)}, [&](const Triangle& triangle) {
    Polygon polygon;
    for (const Vector3& corner : triangle) polygon.add(minus(corner, middle));
    const Polygon inside = polygon.within(half);
    const auto [area, point] = inside.measure();
    const Vector3 normal = normalised(flattened(normal_of(triangle), grid));
    if (area == 0 || norm(normal) == 0) return;
    auto cluster = std::ranges::find_if(clusters, [&, &at = point](const Cluster& other) {
      return other.takes(normal, at, width_along(normal, grid.spacing));
    });
    if (cluster == clusters.end()) cluster = clusters.emplace(cluster);
    cluster->area += area;
    cluster->normals = plus(cluster->normals, times(normal, area));
    cluster->points = plus(cluster->points, times(point, area));
    cluster->corners.insert(cluster->corners.end(), inside.points().begin(), inside.points().end());
  });
  std::ranges::stable_sort(clusters, std::greater{}, &Cluster::area);
  clusters.resize(std::min(clusters.size(), most));

  // Rounded, so that the cells along a flat facet get the same bits.
  const auto rounded = [](double value, double unit) {
    return std::round(value / unit * 0x1p32) * 0x1p-32 * unit + 0.0;
  };
  std::vector<Plane> planes;
  for (const Cluster& cluster : clusters) {
    Plane& plane = planes.emplace_back(cluster.plane());
    for (const Vector3& corner : cluster.corners)
      plane.slack = std::max(plane.slack, std::abs(plane.height(corner)));
    for (double& part : plane.normal) part = rounded(part, 1);
    plane.offset = rounded(plane.offset, grid.spacing[0]);
    plane.slack = rounded(2 * plane.slack, grid.spacing[0]);
  }
  return planes;
}

}  // namespace kernos::geometry
