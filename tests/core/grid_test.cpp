#include <gtest/gtest.h>

#include "kernos/core/layout.hpp"
#include "kernos/core/sketch.hpp"

namespace kernos {
namespace {

TEST(Slabs, CoverABoxInOrderWithinTheLimit) {
  const Box box{{1, 2, 3}, {8, 7, 6}};
  for (const std::int64_t limit : {1, 3, 7, 20, 35, 80, 1000}) {
    std::int64_t next = 0;
    visit_slabs(box, limit, [&](const Box& slab) {
      EXPECT_LE(slab.size(), limit);
      visit_cells(slab, [&](const Index3& cell) { EXPECT_EQ(box.offset_of(cell), next++); });
    });
    EXPECT_EQ(next, box.size());
  }
}

TEST(Layout, StepsWrapStayOrEnterGhosts) {
  Grid grid{.cells = {5, 6, 7}, .periodic = {true, false, false}};
  grid.owned = {{0, 0, 2}, {5, 6, 7}};
  EXPECT_EQ(grid.with_ghosts(), (Box{{0, 0, 1}, {5, 6, 7}}));
  const Layout layout(grid, 8);
  const std::int64_t corner = layout.offset_of({0, 0, 2});
  EXPECT_EQ(corner + layout.axes[0].down(0), layout.offset_of({4, 0, 2}));
  EXPECT_EQ(layout.axes[1].down(0), 0);
  EXPECT_EQ(corner + layout.axes[2].down(0), 0);
  EXPECT_EQ(layout.axes[2].faces_at(0), 0U);
  EXPECT_EQ(layout.axes[2].faces_at(4), bit_of(5));
}

TEST(Layout, CountsPast32Bits) {
  const Layout layout(Grid{.cells = {2048, 2048, 2048}}, 4);
  EXPECT_EQ(layout.offset(2047, 2047, 2047), (std::int64_t{1} << 33) - 1);
}

TEST(Sketch, SeesAChangeThatKeepsEveryPlainSum) {
  Sketch before{};
  Sketch after{};
  for (int cell = 0; cell < 10000; ++cell) {
    add_to_sketch(before.data(), cell, std::array{1.0});
    add_to_sketch(after.data(), cell, std::array{cell % 2 == 0 ? 1.001 : 0.999});
  }
  EXPECT_NEAR(relative_change(before, after), 1e-3, 6e-4);
  EXPECT_EQ(relative_change(after, after), 0);
}

}  // namespace
}  // namespace kernos
