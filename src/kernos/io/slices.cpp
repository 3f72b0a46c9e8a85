// Images that are plain arrays: raw, NumPy and HDF5.
#include "kernos/io/slices.hpp"

#include <fmt/format.h>

#include <bit>

#include "kernos/core/errors.hpp"
#include "kernos/core/host_memory.hpp"
#include "kernos/io/npy.hpp"

namespace kernos::io {
namespace {

// From (z, y, x) or (y, x).
Index3 size_of(const Shape& shape, const Path& path) {
  if (shape.size() != 2 && shape.size() != 3) {
    throw InputError(fmt::format("{}: has the shape ({}); an image is (y, x) or (z, y, x)",
                                 path.string(), fmt::join(shape, ", ")));
  }
  return {shape.back(), shape[shape.size() - 2], shape.size() == 3 ? shape[0] : 1};
}

std::ifstream open_samples(const Path& path, std::int64_t offset, const Index3& size,
                           SampleType type) {
  std::ifstream file = open_input(path);
  const double held =
      static_cast<double>(std::filesystem::file_size(path)) - static_cast<double>(offset);
  const double needed = static_cast<double>(size[0]) * static_cast<double>(size[1]) *
                        static_cast<double>(size[2]) * type.bytes;
  if (held < needed) {
    throw InputError(
        fmt::format("{}: is truncated, with {:.0f} of the {:.0f} bytes of its {} voxels",
                    path.string(), held, needed, fmt::join(size, " x ")));
  }
  file.seekg(offset);
  return file;
}

}  // namespace

Slice::Slice(std::int64_t columns, std::int64_t rows, const Path& path)
    : width(columns), height(rows) {
  const double bytes = 32 * static_cast<double>(columns) * static_cast<double>(rows);
  if (columns <= 0 || rows <= 0 ||
      (bytes > 1e8 && bytes > static_cast<double>(host_memory_available()))) {
    throw InputError(fmt::format("{}: a slice of {} x {} pixels is empty or does not fit in memory",
                                 path.string(), columns, rows));
  }
  values.resize(columns * rows);
}

bool SampleType::is_supported() const {
  if (kind == 'f') return bytes == 4 || bytes == 8;
  return (kind == 'u' || kind == 'i') && (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8);
}

double SampleType::decode(const unsigned char* sample) const {
  std::uint64_t bits = 0;
  for (int k = 0; k < bytes; ++k) bits = bits << 8U | sample[is_big_endian ? k : bytes - 1 - k];
  if (kind == 'u') return static_cast<double>(bits);
  const int unused = 64 - 8 * bytes;
  if (kind == 'i') return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
  if (bytes == 8) return std::bit_cast<double>(bits);
  return static_cast<double>(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
}

void read_raw_slices(const Path& path, std::int64_t offset, const Index3& size, SampleType type,
                     const SliceVisitor& visit) {
  std::ifstream file = open_samples(path, offset, size, type);
  Slice slice(size[0], size[1], path);
  for (std::int64_t z = 0; z < size[2]; ++z) {
    const std::vector<unsigned char> bytes =
        read_bytes(file, std::ssize(slice.values) * type.bytes);
    for (std::size_t k = 0; k < slice.values.size(); ++k)
      slice.values[k] = type.decode(&bytes[k * type.bytes]);
    visit(slice);
  }
}

void read_npy_slices(const Path& path, const SliceVisitor& visit) {
  const auto [shape, type, is_fortran_order, offset] = read_npy_header(path);
  const Index3 size = size_of(shape, path);
  if (!is_fortran_order) return read_raw_slices(path, offset, size, type, visit);

  std::ifstream file = open_samples(path, offset, size, type);
  Slice slice(size[0], size[1], path);
  const std::vector<unsigned char> all = read_bytes(file, size[0] * size[1] * size[2] * type.bytes);
  for (std::int64_t z = 0; z < size[2]; ++z) {
    for (std::int64_t k = 0; k < std::ssize(slice.values); ++k) {
      slice.values[k] =
          type.decode(&all[((k % size[0] * size[1] + k / size[0]) * size[2] + z) * type.bytes]);
    }
    visit(slice);
  }
}

void read_hdf5_slices(const Path& path, const std::string& dataset, const SliceVisitor& visit) try {
  const Hdf5File file(path, Hdf5File::Mode::read);
  const Dataset image = file.open_chosen({dataset});
  const Index3 size = size_of(image.shape(), path);
  Slice slice(size[0], size[1], path);
  for (std::int64_t z = 0; z < size[2]; ++z) {
    if (image.shape().size() == 3) {
      image.read_numbers({z, 0, 0}, {1, size[1], size[0]}, slice.values.data());
    } else {
      image.read_numbers({0, 0}, {size[1], size[0]}, slice.values.data());
    }
    visit(slice);
  }
} catch (const std::runtime_error& error) {
  throw InputError(error.what());
}

}  // namespace kernos::io
