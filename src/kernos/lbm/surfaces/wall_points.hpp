// The places at which a flow's walls are measured: where links along the axes meet them.
#pragma once

#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

struct WallPoint {
  Index3 cell;
  Index3 behind;    // the next fluid cell away from the wall, or else the same one
  double fraction;  // of the link, where the flow has its wall
  Vector3 at;
  Vector3 normal;  // into the fluid
  int face;        // of the cell
  int body;
  int part;
  int side;  // of a thin wall, 1 or 2; otherwise 0

  // Its share of the surface, in faces of a cell. Over the three axes these add up to the area.
  double share() const { return std::abs(normal[axis_of(face)]); }
};

void visit_axis_links(const Links& links, int body, const std::function<void(const Link&)>& visit);

// This rank's, for the bodies that are wanted.
std::vector<WallPoint> find_wall_points(const Settings& settings, const Obstacles& obstacles,
                                        const std::vector<bool>& is_wanted);

}  // namespace kernos::lbm
