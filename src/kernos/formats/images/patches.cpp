// Images that are plain arrays: raw, NumPy and HDF5.
#include "kernos/formats/images/patches.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "kernos/core/errors.hpp"
#include "kernos/core/host_memory.hpp"
#include "kernos/formats/hdf5.hpp"
#include "kernos/formats/npy.hpp"

namespace kernos::io {
namespace {

std::ifstream open_samples(const Path& path, std::int64_t offset, const Index3& size,
                           SampleType type) {
  std::ifstream file = open_input(path);
  const double held =
      static_cast<double>(std::filesystem::file_size(path)) - static_cast<double>(offset);
  const double needed = bytes_of(size, type);
  if (held < needed) {
    throw InputError(
        fmt::format("{}: is truncated, with {:.0f} of the {:.0f} bytes of its {} voxels",
                    path.string(), held, needed, fmt::join(size, " x ")));
  }
  file.seekg(offset);
  return file;
}

}  // namespace

void PatchVisitor::offer(const Box& box, const std::function<void(const Box&, double*)>& fill,
                         int components) const {
  constexpr std::int64_t most_voxels = 1 << 18;
  if (!wants || !wants(box)) return;
  std::vector<double> values;
  visit_slabs(box, most_voxels, [&](const Box& patch) {
    if (!wants(patch)) return;
    values.resize(patch.size() * components);
    fill(patch, values.data());
    take(patch, values);
  });
}

Palette grey_palette(int bits) {
  Palette levels(1 << bits);
  for (int k = 0; k < 1 << bits; ++k) levels[k] = 255.0 * k / ((1 << bits) - 1);
  return levels;
}

std::vector<int> image_axes(const Shape& shape) {
  std::vector<int> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  // Programs put a channel last, or a time and a channel first.
  if (axes.size() > 3 && shape.back() == 1) axes.pop_back();
  for (auto axis = axes.begin(); axes.size() > 3 && axis != axes.end();)
    axis = shape[*axis] == 1 ? axes.erase(axis) : axis + 1;
  return axes;
}

Index3 voxels_of(const Shape& shape, const Path& path) {
  const std::vector<int> axes = image_axes(shape);
  if (axes.size() != 2 && axes.size() != 3) {
    throw InputError(fmt::format(
        "{}: has the shape ({}); an image is (y, x) or (z, y, x), so save one channel of one time",
        path.string(), fmt::join(shape, ", ")));
  }
  return {shape[axes.back()], shape[axes[axes.size() - 2]], axes.size() == 3 ? shape[axes[0]] : 1};
}

void add_slices(Index3& stack, const Index3& slices, const Path& path) {
  if (stack[2] > 0 && (slices[0] != stack[0] || slices[1] != stack[1])) {
    throw InputError(fmt::format("{}: slice {} is {} x {} pixels, but those before it are {} x {}",
                                 path.string(), stack[2] + 1, slices[0], slices[1], stack[0],
                                 stack[1]));
  }
  stack = {slices[0], slices[1], stack[2] + slices[2]};
}

void require_room(double bytes, const Index3& voxels, const Path& path) {
  if (bytes < 1e8 || bytes < static_cast<double>(host_memory_available())) return;
  throw InputError(
      fmt::format("{}: {} voxels do not fit in memory", path.string(), fmt::join(voxels, " x ")));
}

void require_bytes(const Path& path, std::uintmax_t bytes, const Index3& size, SampleType type) {
  if (static_cast<double>(bytes) == bytes_of(size, type)) return;
  throw InputError(fmt::format(
      "{}: has {} bytes, but {} voxels of {} bits take {:.0f}; check size and type", path.string(),
      bytes, fmt::join(size, " x "), 8 * type.bytes, bytes_of(size, type)));
}

Index3 read_raw_patches(const Path& path, std::int64_t offset, const Index3& size, SampleType type,
                        const PatchVisitor& visit) {
  std::ifstream file = open_samples(path, offset, size, type);
  const Box image{{}, size};
  visit.offer(image, [&](const Box& patch, double* values) {
    file.seekg(offset + image.offset_of(patch.low) * type.bytes);
    const std::vector<unsigned char> bytes = read_bytes(file, patch.size() * type.bytes);
    type.decode_row(bytes.data(), type.bytes, patch.size(), values);
  });
  return size;
}

Index3 read_npy_patches(const Path& path, const PatchVisitor& visit) {
  const auto [shape, type, is_fortran_order, offset] = read_npy_header(path);
  const Index3 size = voxels_of(shape, path);
  if (!is_fortran_order || !visit.wants) return read_raw_patches(path, offset, size, type, visit);
  // The file holds the image with x and z swapped.
  const auto swapped = [](const Index3& at) { return Index3{at[2], at[1], at[0]}; };
  const auto wants = [&](const Box& box) {
    return visit.wants({swapped(box.low), swapped(box.high)});
  };
  const auto take = [&](const Box& stored, std::span<const double> values) {
    const Box patch{swapped(stored.low), swapped(stored.high)};
    std::vector<double> turned;
    visit_cells(patch,
                [&](const Index3& at) { turned.push_back(values[stored.offset_of(swapped(at))]); });
    visit.take(patch, turned);
  };
  return swapped(read_raw_patches(path, offset, swapped(size), type, {wants, take}));
}

Index3 read_array_patches(const Path& name, const HostArray& array, const PatchVisitor& visit) {
  const Box image{{}, voxels_of(array.shape(), name)};
  visit.offer(image, [&](const Box& patch, double* values) {
    array.read(image.offset_of(patch.low), patch.size(), values);
  });
  return image.high;
}

Index3 read_hdf5_patches(const Path& path, const std::string& dataset,
                         const PatchVisitor& visit) try {
  const Hdf5File file(path, Hdf5File::Mode::read);
  const Dataset image = file.open_chosen({dataset});
  const Index3 size = voxels_of(image.shape(), path);
  visit.offer({{}, size}, [&](const Box& patch, double* values) {
    image.read_numbers(patch, image_axes(image.shape()), values);
  });
  return size;
} catch (const std::runtime_error& error) {
  throw InputError(error.what());
}

}  // namespace kernos::io
