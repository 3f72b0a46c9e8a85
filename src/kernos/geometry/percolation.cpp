#include "kernos/geometry/percolation.hpp"

#include <queue>

namespace kernos::geometry {
namespace {

// Spares most flows the search below.
bool has_open_line(const Grid& grid, const Labels& labels, int axis) {
  bool found = false;
  visit_cells(grid.layer_on(2 * axis), [&](Index3 cell) {
    while (!found && labels(cell) == 0) found = ++cell[axis] == grid.cells[axis];
  });
  return found;
}

}  // namespace

bool percolates(const Grid& grid, const Labels& labels, int axis) {
  if (has_open_line(grid, labels, axis)) return true;
  const Box domain = grid.domain();
  // How often the path to a cell went round the axis. Two paths that disagree close a loop.
  constexpr std::int16_t unseen = std::numeric_limits<std::int16_t>::min();
  std::vector<std::int16_t> turns(domain.size(), unseen);
  std::queue<Index3> front;
  bool found = false;
  const auto reach = [&](const Index3& cell, std::int64_t with_turns) {
    if (!domain.contains(cell) || labels(cell) != 0) return;
    std::int16_t& known = turns[domain.offset_of(cell)];
    if (known == unseen) {
      known = static_cast<std::int16_t>(with_turns);
      front.push(cell);
    }
    found =
        found || (grid.periodic[axis] ? known != with_turns : cell[axis] == grid.cells[axis] - 1);
  };
  visit_cells(grid.layer_on(2 * axis), [&](const Index3& seed) {
    if (turns[domain.offset_of(seed)] == unseen) reach(seed, 0);
    for (; !found && !front.empty(); front.pop()) {
      const Index3 cell = front.front();
      for (int face = 0; face < face_count; ++face) {
        const Index3 next = step_along(cell, axis_of(face), is_high(face) ? 1 : -1);
        const Index3 inside = domain.contains(next) ? next : grid.wrapped(next);
        reach(inside,
              turns[domain.offset_of(cell)] + (next[axis] - inside[axis]) / grid.cells[axis]);
      }
    }
  });
  return found;
}

}  // namespace kernos::geometry
