#pragma once

#include <optional>
#include <string>

#include "kernos/core/box.hpp"
#include "kernos/core/points.hpp"
#include "kernos/core/topology.hpp"

namespace kernos {

// A simulation's box. Vectors beyond the points' dimensions are not periodic.
struct Cell {
  std::array<Vector3, 3> vectors{};
  std::array<bool, 3> periodic{true, true, true};
};

// Angles are in degrees. The first vector lies along x, and the second in the x-y plane.
Cell cell_from_angles(const Vector3& lengths, const Vector3& angles);

// From its lengths, those and three angles, or its vectors. Throws an InputError that says what the
// numbers lack, as the rest of a sentence about them.
Cell cell_from_numbers(const std::vector<double>& numbers, int dimensions);

// Of a name in a list, to whose end a new one is added.
int place_among(std::vector<std::string>& names, std::string_view name);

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
  Topology topology{};            // empty unless the format has more than species, and is asked
  std::vector<double> weights{};  // from a table's column
  bool is_crystal = false;        // its cell is an experiment's, and no simulation's box
};

}  // namespace kernos
