// How the grid solvers speak of their grid.
#pragma once

#include <fmt/ranges.h>

#include <span>

#include "kernos/core/grid.hpp"

namespace kernos::cases {

// The entries that the grid has dimensions for.
template <class Value>
std::vector<Value> leading(const std::array<Value, 3>& values, const Grid& grid) {
  return {values.begin(), values.begin() + grid.dimensions};
}

inline std::string describe(const Grid& grid) {
  return fmt::format("{} cells of size {:g}", fmt::join(leading(grid.cells, grid), " x "),
                     fmt::join(leading(grid.spacing, grid), " x "));
}

inline std::string describe(const Index3& cell, const Grid& grid) {
  return fmt::format("in cell ({}) at ({:g})", fmt::join(leading(cell, grid), ", "),
                     fmt::join(leading(grid.centre(cell), grid), ", "));
}

}  // namespace kernos::cases
