#include "kernos/io/image.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <regex>

#include "kernos/core/errors.hpp"
#include "kernos/io/numbers.hpp"

namespace kernos::io {
namespace {

namespace fs = std::filesystem;

// In the order of the last number in their names, which must leave no gap.
std::vector<Path> series_files(const Path& pattern) {
  const bool is_folder = fs::is_directory(pattern);
  const std::string glob = is_folder ? "*" : pattern.filename().string();
  const std::string prefix = glob.substr(0, glob.find('*'));
  const std::string suffix = glob.substr(glob.find('*') + 1);
  std::map<std::int64_t, Path> files;
  std::error_code missing_is_empty;
  for (const auto& entry : fs::directory_iterator(is_folder ? pattern : pattern.parent_path() / ".",
                                                  missing_is_empty)) {
    const std::string name = entry.path().filename().string();
    const ImageFormat format = format_of(entry.path());
    if (name.starts_with('.') || !name.starts_with(prefix) || !name.ends_with(suffix) ||
        (format != ImageFormat::tiff && format != ImageFormat::png)) {
      continue;
    }
    std::smatch number;
    if (!std::regex_search(name, number, std::regex(R"((\d{1,18})\D*$)")) ||
        !files.emplace(std::stoll(number[1]), entry.path().lexically_normal()).second) {
      throw InputError(
          fmt::format("{}: has no slice number of its own; name the series more closely, "
                      "as in slice_*.tif",
                      entry.path().string()));
    }
  }
  if (files.empty()) throw InputError(pattern.string() + ": no TIFF or PNG slices are there");
  const std::int64_t first = files.begin()->first;
  const std::int64_t step = files.size() > 1 ? std::next(files.begin())->first - first : 1;
  std::vector<Path> ordered;
  for (const auto& [number, file] : files) {
    if (number != first + step * std::ssize(ordered)) {
      throw InputError(fmt::format(
          "{}: the numbers are uneven between {} and {}; a slice is missing", pattern.string(),
          ordered.back().filename().string(), file.filename().string()));
    }
    ordered.push_back(file);
  }
  return ordered;
}

void read_raw(const Path& path, const ImageOptions& options, const SliceVisitor& visit) {
  const Index3& size = options.raw_size;
  const double needed = static_cast<double>(size[0]) * static_cast<double>(size[1]) *
                        static_cast<double>(size[2]) * options.raw_type.bytes;
  if (static_cast<double>(fs::file_size(path)) != needed) {
    throw InputError(
        fmt::format("{}: has {} bytes, but {} voxels of {} bits take {:.0f}; check size and type",
                    path.string(), fs::file_size(path), fmt::join(size, " x "),
                    8 * options.raw_type.bytes, needed));
  }
  read_raw_slices(path, 0, size, options.raw_type, visit);
}

void read_slices(const Path& path, const ImageOptions& options, const SliceVisitor& visit) {
  open_input(path);
  switch (format_of(path)) {
    case ImageFormat::tiff: return read_tiff_slices(path, visit);
    case ImageFormat::png: return read_png_slice(path, visit);
    case ImageFormat::npy: return read_npy_slices(path, visit);
    case ImageFormat::hdf5: return read_hdf5_slices(path, options.dataset, visit);
    default: return read_raw(path, options, visit);
  }
}

}  // namespace

ImageFormat format_of(const Path& path) {
  if (fs::is_directory(path) || path.filename().string().find('*') != std::string::npos)
    return ImageFormat::series;
  const std::string ending = lower_case(path.extension().string());
  if (ending == ".tif" || ending == ".tiff") return ImageFormat::tiff;
  if (ending == ".png") return ImageFormat::png;
  if (ending == ".npy") return ImageFormat::npy;
  return ending == ".h5" || ending == ".hdf5" ? ImageFormat::hdf5 : ImageFormat::raw;
}

Index3 visit_slices(const Path& path, const ImageOptions& options, const SliceVisitor& visit) {
  Index3 size{};
  for (const Path& file :
       format_of(path) == ImageFormat::series ? series_files(path) : std::vector{path}) {
    read_slices(file, options, [&](const Slice& slice) {
      if (size[2] > 0 && (slice.width != size[0] || slice.height != size[1])) {
        throw InputError(
            fmt::format("{}: slice {} is {} x {} pixels, but those before it are {} x {}",
                        file.string(), size[2] + 1, slice.width, slice.height, size[0], size[1]));
      }
      size = {slice.width, slice.height, size[2] + 1};
      if (std::ranges::any_of(slice.values, [](double value) { return std::isnan(value); }))
        throw InputError(fmt::format("{}: slice {} holds NaN", file.string(), size[2]));
      visit(slice);
    });
  }
  if (size[2] == 0) throw InputError(path.string() + ": holds no slice");
  return size;
}

Mask read_mask(const Path& path, const ImageOptions& options,
               const std::function<bool(double)>& choose) {
  Mask mask;
  const auto decide = [&](double value) -> std::int8_t {
    if (mask.values.size() < Mask::most_values) mask.values.insert(value);
    return choose(value) ? 1 : 0;
  };
  // Most images hold small whole numbers, and each of those is decided once.
  std::vector<std::int8_t> decided(Mask::most_values, -1);
  mask.size = visit_slices(path, options, [&](const Slice& slice) {
    mask.chosen.resize(mask.chosen.size() + slice.values.size());
    std::ranges::transform(
        slice.values, mask.chosen.end() - std::ssize(slice.values), [&](double value) {
          const auto whole = static_cast<int>(std::clamp(value, 0.0, Mask::most_values - 1.0));
          if (whole != value) return decide(value);
          if (decided[whole] < 0) decided[whole] = decide(value);
          return decided[whole];
        });
  });
  return mask;
}

}  // namespace kernos::io
