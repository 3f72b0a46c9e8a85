// TIFF knows only pages. ImageJ, OME and tifffile each say in the first one's description what the
// pages mean.
#pragma once

#include "kernos/formats/files.hpp"
#include "kernos/formats/images/voxel_size.hpp"

namespace kernos::io {

struct StackDescription {
  std::int64_t slices = 0;  // in this file; 0 if it does not say
  VoxelSize voxel{};
  std::vector<std::string> doubts{};
};

// `pixel_size` is from the page's resolution, and `samples` are those of a pixel. Throws an
// InputError unless the pages make one stack.
StackDescription describe_stack(const Path& path, const std::string& description,
                                const std::array<double, 2>& pixel_size, int samples);

}  // namespace kernos::io
