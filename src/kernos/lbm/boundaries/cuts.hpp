// Links that end at something which no cell's label shows: a thin wall or an opening.
#pragma once

#include "kernos/lbm/boundaries/links.hpp"

namespace kernos::lbm {

struct Cut {
  Index3 cell;  // owned, and fluid
  int direction;
  int owner;  // the body or the opening
  geometry::Wall wall;

  auto link() const { return std::pair(std::array{cell[2], cell[1], cell[0]}, direction); }
};

// The next cell along c, or against it for a sign of -1, as this rank stores it.
inline Index3 neighbour_of(const Grid& grid, Index3 cell, const Direction& c, int sign = 1) {
  for (int axis = 0; axis < 3; ++axis) {
    cell[axis] += sign * c[axis];
    if (!grid.periodic[axis] || grid.has_ghosts(2 * axis)) continue;
    if (cell[axis] < 0) cell[axis] += grid.cells[axis];
    if (cell[axis] == grid.cells[axis]) cell[axis] = 0;
  }
  return cell;
}

// Sorts them by their links, and keeps the nearest on each.
void keep_nearest(std::vector<Cut>& cuts);

// Between fluid cells. They come as keep_nearest leaves them.
std::vector<Cut> find_thin_cuts(const Settings& settings, const geometry::Labels& labels);

// Takes the links of openings out of `thin`, and puts the backs of discs in.
std::vector<Cut> find_opening_cuts(const Settings& settings, const geometry::Labels& labels,
                                   std::vector<Cut>& thin);

// Fills in what Links has on openings, for cuts in the order of its list.
void describe_opening_links(const Settings& settings, const std::vector<Cut>& cuts, Links& links);

}  // namespace kernos::lbm
