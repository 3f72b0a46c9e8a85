// A shape's surface and its inside as points, found once where the deck has put it.
#pragma once

#include "kernos/core/matrix.hpp"
#include "kernos/lbm/surfaces/wall_points.hpp"

namespace kernos::lbm {

// The shape itself, even if it is marked as moving.
geometry::Shape standing(geometry::Shape shape);

// Whether a shape with those bounds is endless along the axis, or longer than a period.
bool spans(const geometry::Block& bounds, const Grid& grid, int axis);

// Its bounds, which end with the domain along such an axis.
geometry::Block extent_of(const geometry::Shape& shape, const Grid& grid);

// Where the lines through the cells' centres meet the surface, also outside the domain.
struct Skin {
  Grid grid;  // just around the shape; the points' cells are of this
  std::vector<WallPoint> points;

  Skin(const geometry::Shape& shape, const Grid& domain);
};

// A ball around the origin, with the lines placed evenly about its centre.
Skin skin_of_ball(double radius, const Grid& domain);

// At a density of 1.
struct Bulk {
  double volume = 0;
  Vector3 centre{};
  Matrix3 inertia{};
  std::vector<Vector3> points;  // spread evenly over it, however few of the first are taken

  Bulk(const geometry::Shape& shape, const Grid& grid);
};

}  // namespace kernos::lbm
