#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace kernos {

// Points in any number of dimensions, one after the other.
struct Points {
  int dimensions = 3;
  std::vector<double> coordinates;

  std::int64_t size() const { return std::ssize(coordinates) / dimensions; }
  double at(std::int64_t point, int axis) const { return coordinates[point * dimensions + axis]; }

  // The first three coordinates, with zeros for those that it lacks.
  std::array<double, 3> place(std::int64_t point) const {
    std::array<double, 3> first{};
    for (int axis = 0; axis < std::min(dimensions, 3); ++axis) first[axis] = at(point, axis);
    return first;
  }
};

}  // namespace kernos
