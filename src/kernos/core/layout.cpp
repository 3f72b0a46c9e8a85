#include "kernos/core/layout.hpp"

#include "kernos/core/portable.hpp"

namespace kernos {
namespace {

// Aligned rows are faster, but not worth more than a fortieth of the memory.
std::int64_t padded_row(std::int64_t cells, std::int64_t value_bytes) {
  for (const std::int64_t alignment : {128 / value_bytes, 32 / value_bytes}) {
    const std::int64_t padded = divide_up(cells, alignment) * alignment;
    if ((padded - cells) * 40 <= cells) return padded;
  }
  return cells;
}

}  // namespace

Layout::Layout(const Grid& grid, std::int64_t value_bytes, int ghost_depth)
    : corner(grid.owned.low), size(1) {
  const Box stored = grid.with_ghosts(ghost_depth);
  for (int a = 0; a < 3; ++a) {
    Axis& axis = axes[a];
    axis.cells = static_cast<int>(grid.owned.extent(a));
    axis.stride = size;
    const auto step_out = [&](int face) -> std::int64_t {
      if (grid.is_bounded(face)) return 0;
      return grid.has_ghosts(face) ? axis.stride : -(axis.cells - 1) * axis.stride;
    };
    axis.from_first = -step_out(2 * a);
    axis.from_last = step_out(2 * a + 1);
    axis.low_face = grid.is_bounded(2 * a) ? bit_of(2 * a) : 0;
    axis.high_face = grid.is_bounded(2 * a + 1) ? bit_of(2 * a + 1) : 0;
    first += (grid.owned.low[a] - stored.low[a]) * axis.stride;
    size *= a == 0 ? padded_row(stored.extent(0), value_bytes) : stored.extent(a);
  }
  if (grid.has_ghosts(0)) lead = 128 / value_bytes - ghost_depth;
  first += lead;
  size += lead;
}

Layout face_layout(Grid grid, int axis) {
  grid.cells[axis] = grid.owned.high[axis] = 1;
  grid.owned.low[axis] = 0;
  return {grid, 8};
}

}  // namespace kernos
