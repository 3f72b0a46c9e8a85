#pragma once

#include "kernos/core/triangle.hpp"
#include "kernos/formats/input.hpp"

namespace kernos::io {

// OBJ or PLY by the name's ending, and else STL; each perhaps gzipped. An array is (triangles, 3,
// 3). There is at least one triangle, and all corners are finite.
Facets read_facets(const Input& input);

// Whether that rounds the file's numbers to single precision.
bool is_read_in_single(const Input& input);

}  // namespace kernos::io
