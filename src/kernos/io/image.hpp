// Chooses voxels from an image: columns are x, rows y, and pages or files z.
#pragma once

#include <set>

#include "kernos/io/slices.hpp"

namespace kernos::io {

struct ImageOptions {
  std::string dataset;  // HDF5
  Index3 raw_size{};    // raw
  SampleType raw_type;
};

struct Mask {
  static constexpr std::size_t most_values = 65536;

  Index3 size{};
  std::vector<std::uint8_t> chosen;
  std::set<double> values;  // that the image holds, up to most_values of them
};

enum class ImageFormat { tiff, png, npy, hdf5, raw, series };

// By the ending. A folder, or a name with a * for the number, is a series of slices.
ImageFormat format_of(const Path& path);

// Returns the image's size.
Index3 visit_slices(const Path& path, const ImageOptions& options, const SliceVisitor& visit);

Mask read_mask(const Path& path, const ImageOptions& options,
               const std::function<bool(double)>& choose);

}  // namespace kernos::io
