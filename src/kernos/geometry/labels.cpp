#include "kernos/geometry/labels.hpp"

namespace kernos::geometry {

Labels::Labels(const Grid& grid, std::span<const Shape> shapes)
    : box_(grid.with_ghosts()),
      values_(shapes.empty() ? 0 : box_.size()),
      counts_(shapes.size() + 1) {
  for (std::size_t k = 0; k < shapes.size(); ++k) {
    paint(grid, shapes[k], static_cast<std::uint8_t>(k + 1));
  }
  counts_[0] = grid.owned.size();
  if (!shapes.empty()) count(grid);
}

void Labels::count(const Grid& grid) {
  // Several tallies take turns, so that a run of one label does not wait on itself.
  std::array<std::array<std::int64_t, most_bodies + 1>, 4> tallies{};
  const std::int64_t length = grid.owned.extent(0);
  visit_cells(grid.layer_on(0), [&](const Index3& first) {
    const std::uint8_t* const row = &values_[box_.offset_of(first)];
    for (std::int64_t x = 0; x < length; ++x) ++tallies[x & 3][row[x]];
  });
  for (std::size_t label = 0; label < counts_.size(); ++label) {
    counts_[label] = tallies[0][label] + tallies[1][label] + tallies[2][label] + tallies[3][label];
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
    const auto* voxels = std::get_if<Shared<Voxels>>(&shape.form);
    if (voxels == nullptr || shape.is_inverted) {
      return visit_covered(shape, grid, part, [&](const Index3& covered) {
        values_[box_.offset_of(shifted(covered, -1))] = label;
      });
    }
    // An image is large and fine-grained, so it goes a row at a time, with no branch.
    Box starts = overlap(part, (*voxels)->box);
    const std::int64_t length = starts.extent(0);
    starts.high[0] = starts.low[0] + std::min<std::int64_t>(length, 1);
    visit_cells(starts, [&](const Index3& first) {
      const std::uint8_t* const chosen = &(*voxels)->chosen[(*voxels)->box.offset_of(first)];
      std::uint8_t* const row = &values_[box_.offset_of(shifted(first, -1))];
      std::transform(row, row + length, chosen, row, [label](std::uint8_t old, std::uint8_t is_in) {
        return is_in != 0 ? label : old;
      });
    });
  });
}

}  // namespace kernos::geometry
