// The sparse layout stores only fluid cells, numbered in the order of the dense one. These tables
// say which cell has which number, where its populations go, and where walls cut its links.
#pragma once

#include "kernos/device/array.hpp"
#include "kernos/device/exchange.hpp"
#include "kernos/device/fast_math.hpp"
#include "kernos/geometry/label_view.hpp"
#include "kernos/lbm/boundaries/links.hpp"

namespace kernos::lbm {

// For 32 offsets of the dense layout.
struct FluidWord {
  std::uint32_t fluid;   // as bits
  std::uint32_t before;  // the fluid cells in earlier words
};

struct FluidIndex {
  const FluidWord* words = nullptr;

  KERNOS_INLINE bool holds(std::int64_t offset) const {
    return (words[offset / 32].fluid >> offset % 32 & 1U) != 0;
  }
  KERNOS_INLINE std::uint32_t number(std::int64_t offset) const {
    const FluidWord word = words[offset / 32];
    return word.before + bits_below(word.fluid, static_cast<int>(offset % 32));
  }
};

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
