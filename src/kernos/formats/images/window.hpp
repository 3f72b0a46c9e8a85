#pragma once

#include "kernos/ranks/decomposition.hpp"

namespace kernos::io {

// The voxels of an image that a rank stores, as cells or as ghosts.
class Window {
 public:
  // `placed` is the image's box of cells.
  Window(const Grid& grid, const Box& placed) {
    visit_stored_parts(grid, [&](const Box& part, const Index3& shift) {
      const Box voxels = shifted(overlap(part, placed), negated(placed.low));
      if (voxels.size() == 0) return;
      const Box cells = shifted(overlap(part, placed), shift);
      if (pieces_.empty()) bounds_ = cells;
      for (int axis = 0; axis < 3; ++axis) {
        bounds_.low[axis] = std::min(bounds_.low[axis], cells.low[axis]);
        bounds_.high[axis] = std::max(bounds_.high[axis], cells.high[axis]);
      }
      pieces_.push_back({voxels, shifted(placed.low, shift)});
    });
  }

  // Of the cells that get a voxel.
  const Box& bounds() const { return bounds_; }

  bool meets(const Box& patch) const {
    return std::ranges::any_of(
        pieces_, [&](const Piece& piece) { return overlap(piece.voxels, patch).size() > 0; });
  }

  // From an array of the patch to one of the bounds.
  template <class Value>
  void copy(const Box& patch, const Value* source, Value* target, int components = 1) const {
    for (const Piece& piece : pieces_) {
      visit_rows(overlap(piece.voxels, patch), [&](const Index3& first, std::int64_t length) {
        std::copy_n(source + components * patch.offset_of(first), components * length,
                    target + components * bounds_.offset_of(shifted(first, piece.shift)));
      });
    }
  }

 private:
  struct Piece {
    Box voxels;
    Index3 shift;
  };
  std::vector<Piece> pieces_;
  Box bounds_;
};

}  // namespace kernos::io
