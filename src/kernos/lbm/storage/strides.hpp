#pragma once

#include "kernos/core/layout.hpp"
#include "kernos/core/portable.hpp"

namespace kernos::lbm {

// Kernels reach two arrays with one 32-bit offset. This leaves room for ghosts and padding.
inline constexpr std::int64_t most_cells_per_rank = 2'000'000'000;

// Entries from one direction's array to the next. The gap puts the arrays on different cache
// sets; on a power-of-two grid they would all compete for one.
inline std::int64_t array_stride(std::int64_t cells, std::int64_t value_bytes) {
  constexpr std::int64_t page = 4096;
  constexpr std::int64_t gap = 384;
  return (divide_up(cells * value_bytes, page) * page + gap) / value_bytes;
}

}  // namespace kernos::lbm
