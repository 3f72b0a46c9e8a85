// Where a mesh passes between two cells that it does not cover.
#pragma once

#include "kernos/geometry/meshes/triangle_tree.hpp"

namespace kernos::geometry {

// On the way from a cell along a direction.
struct ThinWall {
  Index3 cell;
  int direction;
  Hit hit;
};

// Whether a triangle is a wall at a point on it.
using IsWall = std::function<bool(std::uint32_t, const Vector3&)>;

// Those that part the links from the cells of a box, where is_open(cell, direction) holds. A link
// has one both ways or not at all. One that only clips an edge or a bulge has none, so long as
// there is a way round.
std::vector<ThinWall> find_thin_walls(const TriangleTree& mesh, const Box& box,
                                      std::span<const std::array<int, 3>> directions,
                                      const std::function<bool(const Index3&, int)>& is_open,
                                      const IsWall& is_wall, bool is_closed_solid);

// The cells that the surface passes nearest, along any axis: a layer that no axis leads through.
void visit_layer(const TriangleTree& mesh, const Box& box, int dimensions,
                 const std::function<void(const Index3&)>& visit);

// The share of a closed mesh's area that has another side within a cell, and a place with that.
struct ThinPart {
  double share_of_area;
  Vector3 near;
};

// From a sample of the surface.
ThinPart measure_thin_part(const TriangleTree& mesh);

}  // namespace kernos::geometry
