#pragma once

#include <string>
#include <vector>

#include "kernos/core/box.hpp"

namespace kernos {

using Triangle = std::array<Vector3, 3>;

// A mesh as a file has it. A part is a named solid or group.
struct Facets {
  static constexpr int most_parts = 60'000;

  std::vector<Triangle> triangles;
  std::vector<int> parts = std::vector<int>(triangles.size());  // of each triangle
  std::vector<std::string> part_names{""};
};

}  // namespace kernos
