#include "kernos/ranks/decomposition.hpp"

#include <limits>

#include "kernos/core/portable.hpp"

namespace kernos {
namespace {

// In cell updates on the busiest rank. A layer across x is scattered in memory, and costs more.
double cost_of(const Index3& cells, const Index3& arrangement) {
  constexpr Vector3 cost_per_face_cell{48, 4, 4};
  Vector3 extents{};
  for (int axis = 0; axis < 3; ++axis) {
    if (arrangement[axis] > cells[axis]) return std::numeric_limits<double>::infinity();
    extents[axis] = static_cast<double>(divide_up(cells[axis], arrangement[axis]));
  }
  const double volume = extents[0] * extents[1] * extents[2];
  double cost = volume;
  for (int axis = 0; axis < 3; ++axis) {
    if (arrangement[axis] > 1) cost += cost_per_face_cell[axis] * volume / extents[axis];
  }
  return cost;
}

}  // namespace

Index3 arrange_ranks(const Index3& cells, int count) {
  Index3 best{1, 1, 1};
  double least = std::numeric_limits<double>::infinity();
  for (std::int64_t used = count; std::isinf(least); --used) {
    for (std::int64_t x = 1; x <= used; ++x) {
      for (std::int64_t y = 1; used % x == 0 && x * y <= used; ++y) {
        const Index3 arrangement{x, y, used / (x * y)};
        if (used % (x * y) != 0 || cost_of(cells, arrangement) >= least) continue;
        best = arrangement;
        least = cost_of(cells, best);
      }
    }
  }
  return best;
}

Grid share_of(Grid grid, const Index3& arrangement, int rank) {
  grid.ranks = arrangement;
  grid.place = Box{{}, arrangement}.cell_at(rank);
  for (int axis = 0; axis < 3; ++axis) {
    grid.owned.low[axis] = grid.first_cell_of(axis, grid.place[axis]);
    grid.owned.high[axis] = grid.first_cell_of(axis, grid.place[axis] + 1);
  }
  return grid;
}

int Neighbour::face() const {
  if (std::ranges::count(side, 0) != 2) return -1;
  const int axis = side[0] != 0 ? 0 : (side[1] != 0 ? 1 : 2);
  return 2 * axis + (side[axis] > 0 ? 1 : 0);
}

std::vector<Neighbour> neighbours_of(const Grid& grid, int ghost_depth) {
  std::vector<Neighbour> neighbours;
  visit_cells({{-1, -1, -1}, {2, 2, 2}}, [&](const Index3& side) {
    Box layer = grid.owned;
    Index3 place = grid.place;
    const Index3 across{side[0] * ghost_depth, side[1] * ghost_depth, side[2] * ghost_depth};
    for (int axis = 0; axis < 3; ++axis) {
      if (side[axis] == 0) continue;
      const int face = 2 * axis + (side[axis] > 0 ? 1 : 0);
      if (!grid.has_ghosts(face)) return;
      if (is_high(face)) {
        layer.low[axis] = layer.high[axis] - ghost_depth;
      } else {
        layer.high[axis] = layer.low[axis] + ghost_depth;
      }
      place[axis] = (place[axis] + side[axis] + grid.ranks[axis]) % grid.ranks[axis];
    }
    const auto rank = static_cast<int>(Box{{}, grid.ranks}.offset_of(place));
    if (side != Index3{}) neighbours.push_back({{rank, side}, layer, shifted(layer, across)});
  });
  return neighbours;
}

void visit_stored_parts(const Grid& grid,
                        const std::function<void(const Box&, const Index3&)>& visit) {
  visit_cells({{-1, -1, -1}, {2, 2, 2}}, [&](Index3 shift) {
    for (int axis = 0; axis < 3; ++axis) shift[axis] *= grid.cells[axis];
    const Box part = overlap(shifted(grid.with_ghosts(), negated(shift)), grid.domain());
    if (part.size() > 0) visit(part, shift);
  });
}

Zones zones_of(const std::array<int, 3>& extents, const std::array<bool, face_count>& shared_sides,
               const Index3& thicknesses) {
  Zones zones{{}, {{}, {extents[0], extents[1], extents[2]}}};
  Box& core = zones.core;
  for (int face = face_count - 1; face >= 0; --face) {
    if (!shared_sides[face] || core.size() == 0) continue;
    const int axis = axis_of(face);
    const std::int64_t thickness = std::min(thicknesses[axis], core.extent(axis));
    Box& piece = zones.rim.emplace_back(core);
    if (is_high(face)) {
      piece.low[axis] = core.high[axis] -= thickness;
    } else {
      piece.high[axis] = core.low[axis] += thickness;
    }
  }
  return zones;
}

}  // namespace kernos
