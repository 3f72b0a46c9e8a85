// Planes that stand for curved surfaces and meshes in a cell.
#pragma once

#include <functional>

#include "kernos/geometry/cuts/polygon.hpp"
#include "kernos/geometry/mesh.hpp"

namespace kernos::geometry {

// For a surface at `radius` from a point or a line. arm_to(point) leads there from the nearest
// point of that. The plane leaves the same volume below it, which a tangent would not.
Plane fit_round(const std::function<Vector3(const Vector3&)>& arm_to, double radius,
                const Grid& grid);

// One for each group of triangles that face much the same way, so edges stay sharp.
std::vector<Plane> fit_triangles(const Mesh& mesh, const Grid& grid, const Vector3& centre);

}  // namespace kernos::geometry
