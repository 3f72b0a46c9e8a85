#pragma once

#include <cstdint>
#include <vector>

namespace kernos {

// Points in any number of dimensions, one after the other.
struct Points {
  int dimensions = 3;
  std::vector<double> coordinates;

  std::int64_t size() const { return std::ssize(coordinates) / dimensions; }
  double at(std::int64_t point, int axis) const { return coordinates[point * dimensions + axis]; }
};

}  // namespace kernos
