#include "kernos/geometry/labels.hpp"

#include <cmath>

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
  // Keeps a symmetric body symmetric when its surface runs through cell centres.
  const double margin = 1e-9 * grid.spacing[0];
  const Block bounds = bounds_of(shape);
  Box near = box_;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (grid.periodic[axis] && grid.has_ghosts(2 * axis)) continue;  // ghosts of the far side
    const auto index_of = [&](double position, double outwards) {
      return static_cast<std::int64_t>(
          std::clamp((position - grid.origin[axis]) / grid.spacing[axis] + outwards,
                     static_cast<double>(box_.low[axis]), static_cast<double>(box_.high[axis])));
    };
    near.low[axis] = index_of(bounds.low[axis], -1);
    near.high[axis] = index_of(bounds.high[axis], 1);
  }
  visit_cells(near, [&](const Index3& cell) {
    if (!contains(shape, grid.centre(grid.wrapped(cell)), margin)) return;
    std::uint8_t& value = values_[box_.offset_of(cell)];
    if (grid.owned.contains(cell)) {
      --counts_[value];
      ++counts_[label];
    }
    value = label;
  });
}

}  // namespace kernos::geometry
