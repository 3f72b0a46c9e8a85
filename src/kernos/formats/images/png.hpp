#pragma once

#include <array>
#include <vector>

#include "kernos/formats/files.hpp"

namespace kernos::io {

using Colour = std::array<std::uint8_t, 3>;

// Rows from the top.
void write_png(const Path& path, int width, const std::vector<Colour>& pixels);

}  // namespace kernos::io
