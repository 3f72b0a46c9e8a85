#pragma once

#include <vector>

#include "kernos/core/box.hpp"

namespace kernos {

// A rank's cells and ghosts of a field, in the host's memory, ordered (z, y, x, component).
struct CellValues {
  Box box;
  int components = 1;
  std::vector<double> values;

  // A single component stands for all.
  double at(const Index3& cell, int component = 0) const {
    return values[box.offset_of(cell) * components + std::min(component, components - 1)];
  }
};

}  // namespace kernos
