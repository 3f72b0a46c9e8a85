#pragma once

#include <optional>
#include <string>

#include "kernos/core/box.hpp"
#include "kernos/core/points.hpp"

namespace kernos {

// A simulation's box. Vectors beyond the points' dimensions are not periodic.
struct Cell {
  std::array<Vector3, 3> vectors{};
  std::array<bool, 3> periodic{true, true, true};
};

// Angles are in degrees. The first vector lies along x, and the second in the x-y plane.
Cell cell_from_angles(const Vector3& lengths, const Vector3& angles);

// A name for each point, or for none.
struct Species {
  std::vector<std::string> names;
  std::vector<int> of_points;

  void add(std::string_view name);
};

// One set of points at one time.
struct Frame {
  Points points;
  std::optional<Cell> cell{};
  Species species{};
};

}  // namespace kernos
