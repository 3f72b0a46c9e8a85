#pragma once

#include <optional>
#include <string>

#include "kernos/core/box.hpp"

namespace kernos::io {

struct VoxelSize {
  Vector3 sizes{};     // 0 where the file does not say
  std::string unit{};  // likewise empty
};

// For the units of length that scans come in.
std::optional<double> metres_in(const std::string& unit);

// In the unit of x. A size that cannot be brought to it counts as unknown.
VoxelSize in_one_unit(Vector3 sizes, const std::array<std::string, 3>& units);

}  // namespace kernos::io
