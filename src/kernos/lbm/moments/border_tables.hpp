// Which cells of a flow in stored moments are solid, and which are border cells: fluid beside a
// body or on a face. Those are numbered in the order of the layout.
#pragma once

#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

inline constexpr int stored_moment_count = 9;

// For 32 offsets of the layout, as bits.
struct alignas(16) CellMarks {
  std::uint32_t uncommon;  // either of the next two
  std::uint32_t solid;
  std::uint32_t border;
  std::uint32_t before;  // the border cells of lower offsets
};

struct BorderTables {
  std::vector<CellMarks> marks;           // empty if all cells are plain
  std::vector<std::array<int, 3>> cells;  // local indices
  // Each border cell's links into bodies, as places in Links::list, and where those of each begin.
  std::vector<std::uint32_t> links;
  std::vector<std::uint32_t> first_links;

  BorderTables(const Settings& settings, const Obstacles& obstacles);
};

// Device bytes for the two copies of the moments, their borders and their halos.
double memory_for_moments(const Settings& settings, const Obstacles* obstacles);

}  // namespace kernos::lbm
