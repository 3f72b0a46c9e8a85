#pragma once

#include <string_view>

#include "kernos/core/box.hpp"

namespace kernos {

// Leaves kernels room to step a few rows with 32-bit offsets.
inline constexpr std::int64_t most_cells_per_axis = 100'000'000;

// A face is numbered 2 * axis + side, with side 0 at the low end.
inline constexpr int face_count = 6;
inline constexpr std::array<std::string_view, face_count> face_names{"xmin", "xmax", "ymin",
                                                                     "ymax", "zmin", "zmax"};
constexpr int axis_of(int face) { return face / 2; }
constexpr bool is_high(int face) { return face % 2 == 1; }
constexpr unsigned bit_of(int face) { return 1U << face; }

// The whole domain, and the box of it that this rank owns. All indices here are global.
struct Grid {
  int dimensions = 3;
  Index3 cells{1, 1, 1};
  Vector3 spacing{1, 1, 1};
  Vector3 origin{};
  std::array<bool, 3> periodic{};
  Box owned{{}, cells};
  Index3 ranks{1, 1, 1};  // along each axis
  Index3 place{};         // of this rank among them

  constexpr Box domain() const { return {{}, cells}; }

  // Of the ranks at that place along the axis.
  constexpr std::int64_t first_cell_of(int axis, std::int64_t position) const {
    return cells[axis] * position / ranks[axis];
  }

  constexpr double length(int axis) const {
    return static_cast<double>(cells[axis]) * spacing[axis];
  }

  constexpr double cell_volume() const {
    return spacing[0] * (dimensions > 1 ? spacing[1] : 1) * (dimensions > 2 ? spacing[2] : 1);
  }

  constexpr double centre(int axis, std::int64_t index) const {
    return origin[axis] + (static_cast<double>(index) + 0.5) * spacing[axis];
  }
  constexpr Vector3 centre(const Index3& cell) const {
    return {centre(0, cell[0]), centre(1, cell[1]), centre(2, cell[2])};
  }

  // The cell of the domain that is nearest to the point.
  constexpr Index3 cell_of(const Vector3& point) const {
    Index3 cell{};
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = static_cast<std::int64_t>(std::clamp(
          (point[axis] - origin[axis]) / spacing[axis], 0.0, static_cast<double>(cells[axis] - 1)));
    }
    return cell;
  }

  constexpr double face_position(int face) const {
    return origin[axis_of(face)] + (is_high(face) ? length(axis_of(face)) : 0);
  }

  // Whether the owned box ends on a boundary condition on that side.
  constexpr bool is_bounded(int face) const {
    const int axis = axis_of(face);
    return !periodic[axis] &&
           (is_high(face) ? owned.high[axis] == cells[axis] : owned.low[axis] == 0);
  }

  // Only a side with another rank beyond it has a ghost layer. Kernels wrap around or apply the
  // boundary condition in place on the others, which saves the memory and a pass to fill it.
  constexpr bool has_ghosts(int face) const {
    return !is_bounded(face) && owned.extent(axis_of(face)) < cells[axis_of(face)];
  }

  constexpr std::array<bool, face_count> sides_with_ghosts() const {
    return {has_ghosts(0), has_ghosts(1), has_ghosts(2),
            has_ghosts(3), has_ghosts(4), has_ghosts(5)};
  }

  constexpr Box with_ghosts(int depth = 1) const {
    Box box = owned;
    for (int axis = 0; axis < 3; ++axis) {
      if (has_ghosts(2 * axis)) box.low[axis] -= depth;
      if (has_ghosts(2 * axis + 1)) box.high[axis] += depth;
    }
    return box;
  }

  // The outermost layer of owned cells on that side.
  constexpr Box layer_on(int face) const {
    Box layer = owned;
    const int axis = axis_of(face);
    layer.low[axis] = is_high(face) ? owned.high[axis] - 1 : owned.low[axis];
    layer.high[axis] = layer.low[axis] + 1;
    return layer;
  }

  // The owned cells that touch that face of the domain, if any.
  constexpr Box cells_on(int face) const {
    const int axis = axis_of(face);
    return (is_high(face) ? owned.high[axis] == cells[axis] : owned.low[axis] == 0) ? layer_on(face)
                                                                                    : Box{};
  }

  // Undoes rounding that puts a point on a face just outside, where a formula may have no value.
  constexpr Vector3 clamped(Vector3 point) const {
    for (int axis = 0; axis < 3; ++axis) {
      point[axis] = std::min(std::max(point[axis], origin[axis]), origin[axis] + length(axis));
    }
    return point;
  }

  constexpr Index3 wrapped(Index3 cell) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (periodic[axis]) cell[axis] = (cell[axis] % cells[axis] + cells[axis]) % cells[axis];
    }
    return cell;
  }
};

}  // namespace kernos
