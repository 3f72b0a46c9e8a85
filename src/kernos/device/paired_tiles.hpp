// The order of the work when a GPU runs two sweeps in one launch (paired_sweeps.hpp). The box is
// cut into tiles of whole warps. They are taken in strips: along x, then a few rows along y, then
// along z. The second sweep follows a row of tiles lower and a fixed number of tiles behind.
#pragma once

#include <vector>

#include "kernos/device/loops.hpp"

namespace kernos {

struct PairedTiles {
  static constexpr int warp = 32;

  Extents low, high;
  int width_bits;  // a tile's width is 2 to this power
  int height;
  Extents counts;
  int strip;           // in rows of tiles
  unsigned positions;  // in that order; a few hold no tile
  unsigned lag;

  // `spacing` is the count of further tiles between the sweeps, so that the second seldom waits.
  PairedTiles(const Box& box, int threads, int spacing);

  KERNOS_INLINE Extents first_at(unsigned position) const {
    if (position >= positions) return {0, -1, 0};
    const unsigned row = position / counts[0];
    const unsigned plane = row / strip;
    const unsigned strips = plane / counts[2];
    return {static_cast<int>(position - row * counts[0]),
            static_cast<int>(row - (plane - strips) * strip),
            static_cast<int>(plane - strips * counts[2])};
  }

  KERNOS_INLINE Extents second_at(unsigned position) const {
    Extents tile = first_at(position - lag);
    --tile[1];
    return tile;
  }

  KERNOS_INLINE bool has(const Extents& tile) const {
    return tile[1] >= 0 && tile[1] < counts[1] && tile[2] >= 0 && tile[2] < counts[2];
  }

  KERNOS_INLINE int row_of(const Extents& tile) const { return tile[2] * counts[1] + tile[1]; }
  KERNOS_INLINE int number_of(const Extents& tile) const {
    return row_of(tile) * counts[0] + tile[0];
  }

  // It may lie past the box.
  KERNOS_INLINE Extents cell_of(const Extents& tile, int thread) const {
    return {low[0] + (tile[0] << width_bits) + (thread & ((1 << width_bits) - 1)),
            low[1] + tile[1] * height + (thread >> width_bits), low[2] + tile[2]};
  }
};

// The warps whose second sweep must wait for a later launch.
class HeldWarps {
 public:
  explicit HeldWarps(const PairedTiles& tiles);

  // In the sweeps' indices. What lies outside their box is ignored.
  void hold(const Box& cells);

  // For each tile, as bits.
  const std::vector<std::uint8_t>& bits() const { return bits_; }
  std::vector<Extents> first_cells() const;

 private:
  PairedTiles tiles_;
  std::vector<std::uint8_t> bits_;
};

}  // namespace kernos
