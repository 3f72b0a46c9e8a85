// The sparse layout stores only fluid cells, numbered in the order of the dense one. These tables
// say which cell has which number, where its populations go, and where walls cut its links.
#pragma once

#include "kernos/device/exchange.hpp"
#include "kernos/lbm/boundaries/links.hpp"
#include "kernos/lbm/storage/fluid_index.hpp"

namespace kernos::lbm {

// A cell's links that need more than a plain bounce.
struct alignas(8) CellLinks {
  static constexpr int apart = 31;  // a bit: the sweep over all cells passes this one by

  std::uint32_t directions;  // as bits
  std::uint32_t first;

  KERNOS_INLINE bool has(int bit) const { return (directions >> bit & 1U) != 0; }
  KERNOS_INLINE std::uint32_t number(int direction) const {
    return first + bits_below(directions, direction);
  }
};

struct SparseTables {
  std::int64_t count = 0;   // with ghosts
  std::int64_t stride = 0;  // between the arrays of two directions
  Array<FluidWord> words;
  // For each direction from 1, each cell's slot in the odd phase, from the base of its pair.
  Array<std::uint32_t> odd_slots;
  Array<CellLinks> cell_links;  // empty if no cell needs one
  Array<float> fractions;
  Array<double> wall_momentum;  // empty if no body moves
  // The dense offsets of the cells that are stepped apart: on a driven face, or beside a ghost.
  Array<std::uint32_t> rim;

  SparseTables() = default;
  SparseTables(const Settings& settings, const geometry::LabelView& labels,
               const Array<Link>& links, const Array<double>& links_momentum);

  // Keeps the dense layout's entries that lead from one fluid cell to another.
  std::vector<Route> routes(const Settings& settings) const;
};

}  // namespace kernos::lbm
