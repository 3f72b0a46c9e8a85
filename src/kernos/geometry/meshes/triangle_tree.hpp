// A mesh as this folder works on it: in whole units, with the first cell's centre at 0.
#pragma once

#include <optional>

#include "kernos/geometry/block_tree.hpp"
#include "kernos/geometry/triangles.hpp"

namespace kernos::geometry {

inline constexpr double units_per_cell = 4096;

// A cell's centre, a hair further along x, y and z, so that no surface runs through it.
constexpr Vector3 off_centre(const Index3& cell) {
  return plus(times(as_vector(cell), units_per_cell), {0.41, 0.037, 0.0043});
}

struct Hit {
  double fraction;  // of the way along a segment
  std::uint32_t triangle;
};

// How far along the segment it meets the triangle.
std::optional<double> intersect(const Triangle& corners, const Vector3& from, const Vector3& along);

bool may_touch(const Triangle& triangle, const Block& block);

struct TriangleTree {
  using Numbers = std::vector<std::uint32_t>;

  std::vector<Triangle> triangles;
  BlockTree tree;

  TriangleTree() = default;
  explicit TriangleTree(std::vector<Triangle> list);

  // In no order.
  void visit_hits(const Vector3& from, const Vector3& to,
                  const std::function<void(const Hit&)>& visit) const;
  std::optional<Hit> first_hit(const Vector3& from, const Vector3& to) const;

  // Halves blocks of cells for as long as divides(block, triangles near it) holds, down to single
  // cells, but leaves out those beside `wanted`. Near is within reach(block) cells of their
  // centres.
  void subdivide(const Box& block, const Box& wanted,
                 const std::function<double(const Box&)>& reach,
                 const std::function<bool(const Box&, const Numbers&)>& divides) const;
};

// The blocks of a fixed lattice that meet `wanted`, as far as they lie in `whole`. They do not
// depend on how the ranks share the grid.
std::vector<Box> blocks_over(const Box& wanted, const Box& whole);

}  // namespace kernos::geometry
