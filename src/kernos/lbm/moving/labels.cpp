#include "kernos/lbm/moving/parts.hpp"

namespace kernos::lbm {
namespace {

// Around the corners of its bounds. It may lie beyond a periodic face.
Box cells_near(const geometry::Block& bounds, const BodyMotion& motion, const Grid& grid) {
  geometry::Block block{motion.place_of(bounds.low), motion.place_of(bounds.low)};
  visit_cells({{}, {2, 2, 2}}, [&](const Index3& sides) {
    Vector3 corner{};
    for (int axis = 0; axis < 3; ++axis)
      corner[axis] = (sides[axis] == 0 ? bounds.low : bounds.high)[axis];
    block = geometry::enclosing(block, {motion.place_of(corner), motion.place_of(corner)});
  });
  Box cells = grid.domain();
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    cells.low[axis] = std::llround(in_cells(grid, block.low)[axis]);
    cells.high[axis] = std::llround(in_cells(grid, block.high)[axis]) + 1;
  }
  return cells;
}

}  // namespace

void paint_labels(const MovingParts& parts, std::span<const BodyMotion> motions, const Grid& grid,
                  const Box& box, std::span<std::uint8_t> labels) {
  for (std::size_t k = 0; k < motions.size(); ++k) {
    const BodyMotion& motion = motions[k];
    if (!std::isfinite(dot(motion.position, motion.turn[0]))) continue;
    const geometry::Block bounds = extent_of(parts.shapes[k], grid);
    const Box near = cells_near(bounds, motion, grid);
    const Index3 home = shifted(grid.wrapped(near.low), negated(near.low));
    const auto images = [&](int axis) { return grid.periodic[axis] ? 2 : 1; };
    visit_cells({{}, {images(0), images(1), images(2)}}, [&](Index3 shift) {
      for (int axis = 0; axis < 3; ++axis)
        shift[axis] = home[axis] - shift[axis] * grid.cells[axis];
      visit_cells(overlap(shifted(near, shift), box), [&](const Index3& cell) {
        const Vector3 given = motion.as_given(grid.centre(shifted(cell, negated(shift))));
        std::uint8_t& label = labels[box.offset_of(cell)];
        if (label == 0 && contains(bounds, given, 1e-6 * grid.spacing[0]) &&
            geometry::holds(parts.shapes[k], grid, given))
          label = static_cast<std::uint8_t>(motion.body + 1);
      });
    });
  }
}

}  // namespace kernos::lbm
