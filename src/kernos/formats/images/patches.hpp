// What the readers of images share. Each hands over small boxes of voxels, and only those that are
// wanted, so that no rank holds a whole image. Each returns the image's size or header.
#pragma once

#include <functional>
#include <set>
#include <span>

#include "kernos/core/box.hpp"
#include "kernos/formats/input.hpp"

namespace kernos::io {

// With neither function, a reader only finds the size.
struct PatchVisitor {
  std::function<bool(const Box&)> wants;
  std::function<void(const Box&, std::span<const double>)> take;  // x fastest

  // Cuts a box into patches, and has fill(patch, values) read those that are wanted.
  void offer(const Box& box, const std::function<void(const Box&, double*)>& fill,
             int components = 1) const;
};

// The pixel_value that each stored number stands for.
using Palette = std::vector<double>;

// What a file says of itself.
struct ImageHeader {
  Index3 size{};
  Vector3 voxel_size{};  // 0 where it does not say
  std::string unit{};    // of that size, likewise empty
  std::vector<std::string> doubts{};
  std::set<Palette> palettes{};  // of its slices
};

// Of levels with up to 8 bits, from black to white.
Palette grey_palette(int bits);

// Whether a palette's indices are wanted, which are labels, or the colours that they stand for.
enum class Pixels { indices, colours };

// The axes of an array that stand for (z, y, x) or (y, x). Further ones of length 1 are left out.
std::vector<int> image_axes(const Shape& shape);

// Along x, y and z. Refuses an array that is no image.
Index3 voxels_of(const Shape& shape, const Path& path);

// Puts slices on top of a stack, or refuses them if their size differs.
void add_slices(Index3& stack, const Index3& slices, const Path& path);

// Refuses what a damaged header claims and the memory cannot hold.
void require_room(double bytes, const Index3& voxels, const Path& path);

inline double bytes_of(const Index3& size, SampleType type) {
  return static_cast<double>(size[0]) * static_cast<double>(size[1]) *
         static_cast<double>(size[2]) * type.bytes;
}

// Refuses raw values of any other length than their size and type make.
void require_bytes(const Path& path, std::uintmax_t bytes, const Index3& size, SampleType type);

// `size` samples, x fastest, from `offset` on.
Index3 read_raw_patches(const Path& path, std::int64_t offset, const Index3& size, SampleType type,
                        const PatchVisitor& visit);
ImageHeader read_tiff_patches(const Path& path, Pixels pixels, const PatchVisitor& visit);
ImageHeader read_png_patches(const Path& path, Pixels pixels, const PatchVisitor& visit);
// NRRD and packed MetaImage hold the whole image while they hand it over.
ImageHeader read_metaimage_patches(const Path& path, const PatchVisitor& visit);
ImageHeader read_nrrd_patches(const Path& path, const PatchVisitor& visit);
Index3 read_npy_patches(const Path& path, const PatchVisitor& visit);
Index3 read_array_patches(const Path& name, const HostArray& array, const PatchVisitor& visit);
// Without a name, the file must have just one dataset.
Index3 read_hdf5_patches(const Path& path, const std::string& dataset, const PatchVisitor& visit);

}  // namespace kernos::io
