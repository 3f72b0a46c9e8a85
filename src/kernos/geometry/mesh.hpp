// A closed surface of triangles, on a grid.
#pragma once

#include <optional>

#include "kernos/core/grid.hpp"
#include "kernos/geometry/block_tree.hpp"
#include "kernos/geometry/triangles.hpp"

namespace kernos::geometry {

struct ThinPart {
  double share_of_area;
  Vector3 near;
};

// Corners are rounded to 1/4096 of a cell. That absorbs the rounding of an STL file's floats, and
// lets integers decide exactly which side of an edge a cell's centre lies on.
class Mesh {
 public:
  // How many cells from the domain's corner a mesh may reach before those integers overflow.
  static constexpr double reach = 250'000;

  static bool is_in_reach(const Block& bounds, const Grid& grid);

  Mesh(std::vector<Triangle> triangles, const Grid& grid);

  std::vector<Triangle> triangles() const;
  const EdgeSurvey& edges() const { return edges_; }
  Block bounds() const { return {from_units(tree_.bounds().low), from_units(tree_.bounds().high)}; }

  // Visits the cells of a box whose centres lie inside. A centre on the surface counts as a hair
  // further along x, y and z, so bodies that share a face share no cell and volumes come out right.
  void visit_inside(const Box& box, const std::function<void(const Index3&)>& visit) const;

  // How far along the segment the surface is first met.
  std::optional<double> first_hit(const Vector3& from, const Vector3& to) const;

  // Where the solid is thinner than a cell, from a sample of the surface.
  std::optional<ThinPart> thin_part() const;

 private:
  Vector3 to_units(const Vector3& point) const;
  Vector3 from_units(const Vector3& point) const;

  // In units. Only triangles that `accept` passes count.
  std::optional<double> hit(const Vector3& from, const Vector3& to,
                            const std::function<bool(const Triangle&)>& accept) const;

  Grid grid_;
  std::vector<Triangle> triangles_;  // in whole units, with the first cell's centre at 0
  EdgeSurvey edges_;
  BlockTree tree_;
};

}  // namespace kernos::geometry
