// The shapes as one cell sees them: a few planes, and the solids that those bound.
#pragma once

#include "kernos/geometry/cuts/polygon.hpp"
#include "kernos/geometry/shape.hpp"

namespace kernos::geometry {

// Surfaces that lie closer together than this share of a cell are one. That keeps a rounded number
// in a deck from opening a gap.
inline constexpr double thinnest_layer = 1e-4;

// Images and sheets are made of whole cells.
bool has_surface(const Shape& shape);

// Whether the shape's surface may pass through those cells.
bool may_cut(const Shape& shape, const Grid& grid, const Box& cells);

class Outline {
 public:
  Outline(const Grid& grid, std::span<const Shape> shapes) : grid_(grid), shapes_(shapes) {}

  // Starts again, with those shapes' surfaces in that cell. Their numbers must rise.
  void trace(const Index3& cell, int label_at_centre, std::span<const int> near);

  const std::vector<Plane>& planes() const { return planes_; }

  // Of a point of the cell that lies on those sides of the planes.
  int label_at(const Vector3& point, Sides sides) const;

 private:
  // It is convex, and holds the points that are on the `wanted` side of its `bounds`.
  struct Solid {
    int shape = 0;
    Sides bounds = 0;
    Sides wanted = 0;
  };

  void add(const Block& block);
  void add(const Sphere& sphere);
  void add(const Cylinder& cylinder);
  void add(const Mesh& mesh);
  void add_solid(std::span<const Plane> planes);
  bool bound(Solid& solid, Plane plane);
  bool covers_cell(int shape) const;

  const Grid& grid_;
  std::span<const Shape> shapes_;
  Index3 cell_{};
  Vector3 centre_{};
  int shape_ = 0;  // that is being added
  int base_ = 0;   // the label under all that cuts the cell
  std::vector<int> cutting_;
  std::vector<Plane> planes_;
  std::vector<Solid> solids_;
};

}  // namespace kernos::geometry
