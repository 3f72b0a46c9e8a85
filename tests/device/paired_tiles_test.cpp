#include "kernos/device/paired_tiles.hpp"

#include <gtest/gtest.h>

#include <map>

namespace kernos {
namespace {

class PairedTileOrder : public testing::TestWithParam<Box> {};

// Otherwise a team could wait for one that never starts.
TEST_P(PairedTileOrder, TakesEachTileOnceAndTheSecondSweepAfterItsNeighboursFirst) {
  const PairedTiles tiles(GetParam(), 256, 0);
  std::map<int, int> finished;  // by row
  std::map<int, int> swept_again;
  for (unsigned ticket = 0; ticket < tiles.positions + tiles.lag; ++ticket) {
    if (const Extents tile = tiles.second_at(ticket); tiles.has(tile)) {
      ++swept_again[tiles.number_of(tile)];
      for (int k = 0; k < 9; ++k) {
        const Extents beside{0, tile[1] + k % 3 - 1, tile[2] + k / 3 - 1};
        if (!tiles.has(beside)) continue;
        ASSERT_EQ(finished[tiles.row_of(beside)], tiles.counts[0]);
      }
    }
    if (tiles.has(tiles.first_at(ticket))) ++finished[tiles.row_of(tiles.first_at(ticket))];
  }
  EXPECT_EQ(std::ssize(swept_again), tiles.counts[0] * tiles.counts[1] * tiles.counts[2]);
  for (const auto& [tile, times] : swept_again) ASSERT_EQ(times, 1) << tile;
}

TEST_P(PairedTileOrder, HoldsTheWarpOfACell) {
  const Box box = GetParam();
  HeldWarps held{PairedTiles(box, 256, 0)};
  held.hold({shifted(box.high, {-1, -1, -1}), shifted(box.high, {5, 5, 5})});
  const Extents last = extents_of({{1, 1, 1}, box.high});
  const int first = last[0] - static_cast<int>((box.extent(0) - 1) % PairedTiles::warp);
  EXPECT_EQ(held.first_cells(), std::vector<Extents>(1, {first, last[1], last[2]}));
}

INSTANTIATE_TEST_SUITE_P(Boxes, PairedTileOrder,
                         testing::Values(Box{{}, {256, 256, 9}}, Box{{32, 1, 1}, {225, 77, 6}},
                                         Box{{}, {4100, 301, 1}}, Box{{}, {31, 3, 50}}));

}  // namespace
}  // namespace kernos
