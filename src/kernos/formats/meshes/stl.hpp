#pragma once

#include "kernos/core/triangle.hpp"
#include "kernos/formats/files.hpp"

namespace kernos::io {

// ASCII or binary. Assimp's reader would round text to single precision, and refuses files that
// exporters do write: in capitals, with decimal commas, or with bytes after the last triangle.
Facets parse_stl(std::string bytes, const Path& path);

}  // namespace kernos::io
