// Two sweeps in one launch on a GPU, the second so near behind the first that it finds the cells in
// the L2 cache. A cell's second sweep may depend on the first in the rows around its own.
// Teams draw their tiles as tickets, in order, and wait only for lower tickets. Those are with
// teams that run, so this cannot hang however few of them a GPU runs at once.
#pragma once

#include "kernos/device/paired_tiles.hpp"
#include "kernos/device/teams.hpp"

namespace kernos {

// Of sweep kernels. A team has `Threads` for the cells, and one more warp that keeps the order.
template <class First, class Second, int Threads>
struct PairedSweeps {
  static_assert(Threads <= 8 * PairedTiles::warp, "a byte tells which warps are held");

  First first;
  Second second;
  PairedTiles tiles;
  const std::uint8_t* held;
  // These count on from launch to launch: the tickets, and each row's tiles of the first sweep.
  unsigned* tickets;
  unsigned* finished;
  unsigned tickets_before = 0;
  unsigned finished_after = 0;

  // What a team does between two barriers: it ends one ticket and begins the next.
  struct Round {
    Extents second_tile;
    unsigned held;
    Extents first_tile;
    unsigned ticket;
  };

  template <int TeamsPerMultiprocessor>
  void run(const std::string& label) {
    const int teams = TeamsPerMultiprocessor * multiprocessors();
    finished_after += tiles.counts[0];
    for_each_team<Threads + PairedTiles::warp, TeamsPerMultiprocessor>(label, teams,
                                                                       2 * sizeof(Round), *this);
    tickets_before += tiles.positions + tiles.lag + teams;
  }

  KERNOS_INLINE void operator()(const Team& team) const {
    Round* const rounds = take_scratch<Round>(team, 2);
    const int thread = team.team_rank();
    const unsigned end = tiles.positions + tiles.lag;
    unsigned ticket = end;
    for (int turn = 0; turn == 0 || ticket < end; ++turn) {
      Round& round = rounds[turn % 2];
      if (thread >= Threads) plan(round, ticket, thread - Threads);
      team.team_barrier();
      if (thread < Threads) {
        if ((round.held >> thread / PairedTiles::warp & 1U) == 0)
          update(second, round.second_tile, thread);
        update(first, round.first_tile, thread);
      } else if (thread == Threads && tiles.has(tiles.first_at(ticket))) {
        arrive(finished + tiles.row_of(tiles.first_at(ticket)), 1);
      }
      ticket = round.ticket;
    }
  }

 private:
  // Nine lanes wait for a row each.
  KERNOS_INLINE void plan(Round& round, unsigned ticket, int lane) const {
    const unsigned next = lane == 0 ? Kokkos::atomic_fetch_add(tickets, 1U) : 0;
    const Extents tile = tiles.second_at(ticket);
    const unsigned held_warps = tiles.has(tile) ? read_only(held[tiles.number_of(tile)]) : ~0U;
    const Extents beside{0, tile[1] + lane % 3 - 1, tile[2] + lane / 3 - 1};
    if (lane < 9 && tiles.has(tile) && tiles.has(beside))
      await(finished + tiles.row_of(beside), finished_after);
    if (lane == 0)
      round = {tile, held_warps, tiles.first_at(next - tickets_before), next - tickets_before};
  }

  template <class Kernel>
  KERNOS_INLINE void update(const Kernel& kernel, const Extents& tile, int thread) const {
    const auto [x, y, z] = tiles.cell_of(tile, opaque(thread));
    if (tile[1] >= 0 && x < tiles.high[0] && y < tiles.high[1])
      kernel.update(kernel.row(y, z), x, Anywhere{});
  }
};

// The second sweep of the warps that were held.
template <class Kernel>
struct HeldSweep {
  Kernel kernel;
  Extents high;
  const Extents* first_cells;

  KERNOS_INLINE void operator()(std::int64_t k) const {
    const auto [begin, y, z] = first_cells[k / PairedTiles::warp];
    const int x = begin + static_cast<int>(k % PairedTiles::warp);
    if (x < high[0]) kernel.update(kernel.row(y, z), x, Anywhere{});
  }
};

}  // namespace kernos
