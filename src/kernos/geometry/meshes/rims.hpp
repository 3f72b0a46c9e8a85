// The edges along which a mesh is open.
#pragma once

#include "kernos/geometry/meshes/triangle_tree.hpp"

namespace kernos::geometry {

using Edge = std::array<Vector3, 2>;

// The border of a hole.
struct Rim {
  std::vector<Edge> edges;
  Vector3 centre{};
  Vector3 normal{};  // as the lid would face
  double area = 0;

  explicit Rim(std::vector<Edge> border);

  // The triangles that close it.
  std::vector<Triangle> lid() const;
};

struct OpenEdges {
  std::int64_t count = 0;
  std::int64_t in_seams = 0;  // beside another, as at a T-junction or where rounding has parted two
  std::vector<Rim> rims;      // of the others, without those smaller than a cell; the largest first
};

// For a mesh that has been oriented.
OpenEdges find_open_edges(const TriangleTree& mesh);

}  // namespace kernos::geometry
