// What the readers of images share. Each hands over one slice at a time.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kernos/core/box.hpp"
#include "kernos/io/files.hpp"

namespace kernos::io {

struct Slice {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::vector<double> values;  // row by row

  // Refuses a size that a damaged header claims and the memory cannot hold.
  Slice(std::int64_t columns, std::int64_t rows, const Path& path);
};

using SliceVisitor = std::function<void(const Slice&)>;

struct SampleType {
  char kind = 'u';  // 'u', 'i' or 'f', as in NumPy
  int bytes = 1;
  bool is_big_endian = false;

  bool is_supported() const;
  double decode(const unsigned char* sample) const;
};

// Reads `size` samples, x fastest, from `offset` on.
void read_raw_slices(const Path& path, std::int64_t offset, const Index3& size, SampleType type,
                     const SliceVisitor& visit);

void read_tiff_slices(const Path& path, const SliceVisitor& visit);
void read_png_slice(const Path& path, const SliceVisitor& visit);
void read_npy_slices(const Path& path, const SliceVisitor& visit);

// Without a name, the file must have just one dataset.
void read_hdf5_slices(const Path& path, const std::string& dataset, const SliceVisitor& visit);

}  // namespace kernos::io
