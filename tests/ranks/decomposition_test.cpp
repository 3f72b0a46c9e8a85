// Properties of random decompositions, with all ranks looked at from one process.
#include "kernos/ranks/decomposition.hpp"

#include <gtest/gtest.h>

#include <random>

#include "kernos/lbm/storage/routes.hpp"
#include "kernos/lbm/storage/strides.hpp"

namespace kernos {
namespace {

std::vector<Grid> random_shares(unsigned seed) {
  std::mt19937 dice(seed);
  Grid grid;
  for (int axis = 0; axis < 3; ++axis) {
    grid.cells[axis] = 1 + static_cast<int>(dice() % 9);
    grid.periodic[axis] = dice() % 2 == 0;
  }
  const Index3 arrangement = arrange_ranks(grid.cells, 1 + static_cast<int>(dice() % 40));
  std::vector<Grid> shares(Box{{}, arrangement}.size());
  for (int rank = 0; rank < std::ssize(shares); ++rank)
    shares[rank] = share_of(grid, arrangement, rank);
  return shares;
}

TEST(Decomposition, PrefersWholeRowsAndUsesAsManyRanksAsFit) {
  EXPECT_EQ(arrange_ranks({128, 128, 128}, 2), (Index3{1, 1, 2}));
  EXPECT_EQ(arrange_ranks({128, 128, 128}, 16), (Index3{1, 4, 4}));
  EXPECT_EQ(arrange_ranks({2000, 20, 1}, 7), (Index3{7, 1, 1}));
  EXPECT_EQ((Box{{}, arrange_ranks({5, 5, 5}, 7)}.size()), 6);
}

TEST(Decomposition, GivesEachCellOneOwnerAndEachIndexOneZone) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    const std::vector<Grid> shares = random_shares(seed);
    std::vector<int> visits(shares[0].domain().size());
    for (const Grid& grid : shares) {
      ASSERT_GT(grid.owned.size(), 0) << seed;
      Zones zones = zones_of(Layout(grid, 8).extents(), grid.sides_with_ghosts());
      for (const Neighbour& neighbour : neighbours_of(grid))
        ASSERT_EQ(overlap(shifted(zones.core, grid.owned.low), neighbour.owned).size(), 0) << seed;
      zones.rim.push_back(zones.core);
      for (const Box& zone : zones.rim) {
        visit_cells(shifted(zone, grid.owned.low),
                    [&](const Index3& cell) { ++visits.at(grid.domain().offset_of(cell)); });
      }
    }
    ASSERT_EQ(std::ranges::count(visits, 1), std::ssize(visits)) << seed;
  }
}

// Each entry's direction and its cell in the domain.
std::vector<std::pair<std::int64_t, Index3>> slots_of(const std::vector<std::int64_t>& entries,
                                                      const Grid& grid) {
  const Layout layout(grid, 8);
  const std::int64_t stride = lbm::array_stride(layout.size, 8);
  std::vector<std::pair<std::int64_t, Index3>> slots;
  slots.reserve(entries.size());
  for (const std::int64_t entry : entries)
    slots.emplace_back(entry / stride, grid.wrapped(layout.cell_at(entry % stride)));
  return slots;
}

TEST(Decomposition, BothEndsOfARouteMeanTheSamePopulations) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const std::vector<Grid> shares = random_shares(seed);
    std::vector<std::vector<Route>> routes;
    lbm::Settings settings;
    settings.lattice = seed % 2 == 0 ? lbm::LatticeKind::d3q19 : lbm::LatticeKind::d3q27;
    for (const Grid& grid : shares) {
      settings.grid = grid;
      routes.push_back(lbm::population_routes(settings));
    }
    for (std::size_t rank = 0; rank < shares.size(); ++rank) {
      for (const Route& route : routes[rank]) {
        const auto back =
            std::ranges::find(routes[route.rank], route.outgoing_tag(), &Peer::incoming_tag);
        ASSERT_NE(back, routes[route.rank].end()) << seed;
        ASSERT_EQ(back->rank, rank);
        ASSERT_EQ(slots_of(route.owned, shares[rank]), slots_of(back->ghosts, shares[route.rank]));
      }
    }
  }
}

TEST(Decomposition, OnlyFiveOfNineteenPopulationsCrossAFace) {
  lbm::Settings settings;
  settings.grid = share_of({.cells = {10, 20, 30}, .periodic = {true, true, true}}, {1, 1, 3}, 1);
  EXPECT_EQ(lbm::crossing_populations(settings), 2 * 5 * 10 * 20);
}

}  // namespace
}  // namespace kernos
