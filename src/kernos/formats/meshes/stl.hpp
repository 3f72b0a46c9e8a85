#pragma once

#include <vector>

#include "kernos/core/triangle.hpp"
#include "kernos/formats/files.hpp"

namespace kernos::io {

// ASCII or binary, with at least one triangle and only finite corners.
std::vector<Triangle> read_stl(const Path& path);

}  // namespace kernos::io
