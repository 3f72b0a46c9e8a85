// A surface of triangles, on a grid. It need not be closed or tidy.
#pragma once

#include "kernos/core/grid.hpp"
#include "kernos/geometry/meshes/inside.hpp"
#include "kernos/geometry/meshes/rims.hpp"
#include "kernos/geometry/meshes/thin_walls.hpp"

namespace kernos::geometry {

// The cells that a mesh covers: those that it encloses, none, or those that it runs through.
enum class Filling { solid, sheet, layer };

// Where a way meets a surface.
struct Wall {
  static constexpr int no_part = Facets::most_parts + 5000;

  double fraction = 0.5;
  Vector3 normal{};  // out of the form, or of a sheet's front; 0 if it is not known
  int part = no_part;
};

// What was untidy.
struct Findings {
  std::int64_t kept = 0;
  std::int64_t repeated = 0;
  std::int64_t flipped = 0;
  OpenEdges open{};
};

// Corners are rounded to 1/4096 of a cell. That absorbs the rounding of an STL file's floats, and
// lets integers decide exactly which side of an edge a cell's centre lies on.
class Mesh {
 public:
  // How many cells from the domain's corner a mesh may reach before those integers overflow.
  static constexpr double reach = 250'000;
  static bool is_in_reach(const Block& bounds, const Grid& grid);

  Mesh(std::vector<Triangle> triangles, const Grid& grid)
      : Mesh(Facets{std::move(triangles)}, grid, Filling::solid) {}
  Mesh(Facets facets, const Grid& grid, Filling filling);

  // With a lid on each of those rims. The lids are its last parts, in that order.
  Mesh with_lids(std::span<const int> rims) const;

  // After the repairs; of all parts, or of one.
  std::vector<Triangle> triangles(std::optional<int> part = {}) const;
  const std::vector<std::string>& part_names() const { return part_names_; }
  Filling filling() const { return filling_; }
  const EdgeSurvey& edges() const { return edges_; }  // as they were given
  const Findings& findings() const { return findings_; }
  bool is_closed() const { return is_closed_; }
  Block bounds() const;

  // Visits the cells of a box that it covers. A centre on the surface counts as a hair further
  // along x, y and z, so bodies that share a face share no cell and volumes come out right.
  void visit_inside(const Box& box, const VisitCell& visit) const;
  bool encloses(const Vector3& point) const;

  // Where the segment first meets the surface.
  std::optional<Wall> first_wall(const Vector3& from, const Vector3& to) const;
  std::optional<double> first_hit(const Vector3& from, const Vector3& to) const;

  // Whether any triangle may touch the block; and all those that may.
  bool may_touch(const Block& block) const;
  void visit_triangles(const Block& block, const std::function<void(const Triangle&)>& visit) const;

  // For find_thin_walls, and for its hits.
  const TriangleTree& in_units() const { return surface_; }
  Wall wall_of(const Hit& hit) const;
  // Whether the mesh encloses both sides of a triangle at that point, as where shells overlap.
  bool is_buried(std::uint32_t triangle, const Vector3& point) const;

  // Where the solid is thinner than a cell.
  std::optional<ThinPart> thin_part() const;

 private:
  Vector3 to_units(const Vector3& point) const;
  Vector3 from_units(const Vector3& point) const;
  void round(std::vector<Triangle>& triangles) const;
  void repair(std::vector<Triangle> triangles);

  Grid grid_;
  Filling filling_;
  std::vector<int> parts_;
  std::vector<std::string> part_names_;
  TriangleTree surface_;
  Winding winding_;
  EdgeSurvey edges_;
  Findings findings_;
  bool is_closed_ = true;
};

}  // namespace kernos::geometry
