// Where the cells of a rank's box lie in memory. Indices here are local: 0 is the first owned cell.
#pragma once

#include "kernos/core/grid.hpp"

namespace kernos {

// Offsets to the two neighbours along one axis. From an end cell the step wraps around, enters
// the ghost layer, or stays in place when a boundary condition holds there.
struct Axis {
  int cells = 1;
  unsigned low_face = 0;  // the face's bit when it is bounded
  unsigned high_face = 0;
  std::int64_t stride = 1;
  std::int64_t from_first = 0;
  std::int64_t from_last = 0;

  constexpr std::int64_t down(int index) const { return index == 0 ? from_first : -stride; }
  constexpr std::int64_t up(int index) const { return index == cells - 1 ? from_last : stride; }
  constexpr std::int64_t step(int index, int sign) const {
    return sign == 0 ? 0 : (sign > 0 ? up(index) : down(index));
  }
  constexpr unsigned faces_at(int index) const {
    return (index == 0 ? low_face : 0) | (index == cells - 1 ? high_face : 0);
  }
};

struct Layout {
  std::array<Axis, 3> axes;
  Index3 corner{};         // the global index of the first owned cell
  std::int64_t first = 0;  // and its offset
  std::int64_t lead = 0;   // unused entries that align it when a ghost comes before it
  std::int64_t size = 0;   // with ghosts and padding

  Layout(const Grid& grid, std::int64_t value_bytes, int ghost_depth = 1);

  constexpr std::array<int, 3> extents() const {
    return {axes[0].cells, axes[1].cells, axes[2].cells};
  }

  // Where the box meets its own far side.
  constexpr std::array<bool, 3> wrapping_axes() const {
    return {axes[0].from_last < 0, axes[1].from_last < 0, axes[2].from_last < 0};
  }

  constexpr std::int64_t offset(int x, int y, int z) const {
    return first + x + y * axes[1].stride + z * axes[2].stride;
  }
  constexpr std::array<int, 3> local(const Index3& cell) const {
    return {static_cast<int>(cell[0] - corner[0]), static_cast<int>(cell[1] - corner[1]),
            static_cast<int>(cell[2] - corner[2])};
  }
  constexpr std::int64_t offset_of(const Index3& cell) const {
    const std::array<int, 3> index = local(cell);
    return offset(index[0], index[1], index[2]);
  }

  constexpr Index3 cell_at(std::int64_t position) const {
    Index3 cell{};
    for (int axis = 0; axis < 3; ++axis) {
      const auto index_of = [&](std::int64_t at) {
        at -= lead;
        return (axis == 2 ? at : at % axes[axis + 1].stride) / axes[axis].stride;
      };
      cell[axis] = corner[axis] + index_of(position) - index_of(first);
    }
    return cell;
  }

  // A cell's place among the cells that touch a face, as Grid::layer_on orders them.
  constexpr std::int64_t offset_on_face(int axis, int x, int y, int z) const {
    const std::int64_t row = axis == 2 ? y : z;
    return axis == 0 ? row * axes[1].cells + y : row * axes[0].cells + x;
  }
};

// For one layer across `axis`, whose index along that axis is 0.
Layout face_layout(Grid grid, int axis);

}  // namespace kernos
