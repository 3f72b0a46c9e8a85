#pragma once

#include "kernos/formats/input.hpp"

namespace kernos::io {

// The TIFF and PNG slices in a folder, or with a name such as slice_*.tif. They come in the order
// of the number that tells them apart, which must leave no gap.
std::vector<Input> series_files(const Path& pattern);

}  // namespace kernos::io
