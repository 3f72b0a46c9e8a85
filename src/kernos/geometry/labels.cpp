#include "kernos/geometry/labels.hpp"

namespace kernos::geometry {

Labels::Labels(const Grid& grid, std::span<const Shape> shapes)
    : box_(grid.with_ghosts()),
      values_(shapes.empty() ? 0 : box_.size()),
      counts_(shapes.size() + 1) {
  counts_[0] = grid.owned.size();
  for (std::size_t k = 0; k < shapes.size(); ++k) {
    paint(grid, shapes[k], static_cast<std::uint8_t>(k + 1));
  }
}

void Labels::paint(const Grid& grid, const Shape& shape, std::uint8_t label) {
  // A ghost beyond a periodic face is a cell from the far side of the domain.
  visit_cells({{-1, -1, -1}, {2, 2, 2}}, [&](const Index3& periods) {
    const auto shifted = [&](Index3 cell, std::int64_t sign) {
      for (int axis = 0; axis < 3; ++axis) cell[axis] += sign * periods[axis] * grid.cells[axis];
      return cell;
    };
    const Box part = overlap({shifted(box_.low, 1), shifted(box_.high, 1)}, grid.domain());
    if (part.size() == 0) return;
    visit_covered(shape, grid, part, [&](const Index3& covered) {
      const Index3 cell = shifted(covered, -1);
      std::uint8_t& value = values_[box_.offset_of(cell)];
      if (grid.owned.contains(cell)) {
        --counts_[value];
        ++counts_[label];
      }
      value = label;
    });
  });
}

}  // namespace kernos::geometry
