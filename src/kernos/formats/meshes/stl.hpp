#pragma once

#include <vector>

#include "kernos/core/triangle.hpp"
#include "kernos/formats/input.hpp"

namespace kernos::io {

// ASCII or binary, with at least one triangle and only finite corners. An array is (triangles, 3,
// 3).
std::vector<Triangle> read_stl(const Input& input);

}  // namespace kernos::io
