// Chooses voxels from an image: columns are x, rows y, and pages or files z.
#pragma once

#include <set>

#include "kernos/core/grid.hpp"
#include "kernos/formats/images/patches.hpp"

namespace kernos::io {

struct ImageOptions {
  std::string dataset;  // HDF5
  Index3 raw_size{};    // raw
  SampleType raw_type;
};

inline Box subdivided(Box box, const Index3& parts) {
  for (int axis = 0; axis < 3; ++axis) {
    box.low[axis] *= parts[axis];
    box.high[axis] *= parts[axis];
  }
  return box;
}

struct Mask {
  Box box;  // of the cells and ghosts that this rank has a voxel for
  std::vector<std::uint8_t> chosen;

  // The rest is about the whole image. If it has very many values, the two extremes are among them.
  std::set<double> values;
  bool has_all_values = true;
  bool chooses_any = false;
  bool chooses_all = true;
};

enum class ImageFormat { tiff, png, npy, hdf5, metaimage, nrrd, raw, series, array };

// By the ending. A folder, or a name with a * for the number, is a series of slices.
ImageFormat format_of(const Input& input);

// Whether the name alone tells that it is one.
bool is_image(const Path& path);

// An image whose header has been read.
struct Image {
  Input input;
  ImageOptions options;
  ImageHeader header;  // with its doubts and palettes on the first rank only
  Pixels pixels;
};

// One rank looks, for all.
Image open_image(const Input& input, const ImageOptions& options);

void visit_patches(const Image& image, const PatchVisitor& visit);

// These voxels of an image fill these cells, each of them a whole number along each axis.
struct Placement {
  Box voxels, cells;
};

Mask read_mask(const Image& image, const Grid& grid, const Placement& placed,
               const std::function<bool(double)>& choose);

}  // namespace kernos::io
