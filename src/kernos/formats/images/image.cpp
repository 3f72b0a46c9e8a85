#include "kernos/formats/images/image.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "kernos/core/errors.hpp"
#include "kernos/formats/images/series.hpp"
#include "kernos/formats/images/window.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::io {
namespace {

namespace fs = std::filesystem;

bool is_gzipped(const Path& path) { return lower_case(path.extension().string()) == ".gz"; }

Index3 read_raw(const Path& path, const ImageOptions& options, const PatchVisitor& visit) {
  const Index3& size = options.raw_size;
  if (!is_gzipped(path)) {
    require_bytes(path, fs::file_size(path), size, options.raw_type);
    return read_raw_patches(path, 0, size, options.raw_type, visit);
  }
  if (!visit.wants) return size;
  const auto bytes = std::make_shared<const std::string>(read_unpacked(path));
  require_bytes(path, bytes->size(), size, options.raw_type);
  return read_array_patches(
      path, {{bytes, bytes->data()}, options.raw_type, {size[2], size[1], size[0]}}, visit);
}

ImageHeader read_file(const Input& input, const Image& image, const PatchVisitor& visit) {
  const Path& path = input.path;
  if (input.array) return {read_array_patches(path, *input.array, visit)};
  open_input(path);
  switch (format_of(path)) {
    case ImageFormat::tiff: return read_tiff_patches(path, image.pixels, visit);
    case ImageFormat::png: return read_png_patches(path, image.pixels, visit);
    case ImageFormat::npy: return {read_npy_patches(path, visit)};
    case ImageFormat::hdf5: return {read_hdf5_patches(path, image.options.dataset, visit)};
    case ImageFormat::metaimage: return read_metaimage_patches(path, visit);
    case ImageFormat::nrrd: return read_nrrd_patches(path, visit);
    default: return {read_raw(path, image.options, visit)};
  }
}

// The first file speaks for a series.
ImageHeader read_stack(const Image& image, const PatchVisitor& visit) {
  const Input& input = image.input;
  ImageHeader stack;
  for (const Input& file :
       format_of(input) == ImageFormat::series ? series_files(input.path) : std::vector{input}) {
    const Index3 lift{0, 0, stack.size[2]};
    const auto wants = [&](const Box& patch) { return visit.wants(shifted(patch, lift)); };
    const auto take = [&](const Box& patch, std::span<const double> values) {
      const auto bad = std::ranges::find_if(values, [](double value) { return std::isnan(value); });
      if (bad == values.end()) return visit.take(shifted(patch, lift), values);
      throw InputError(fmt::format("{}: slice {} holds NaN", file.path.string(),
                                   lift[2] + patch.cell_at(bad - values.begin())[2] + 1));
    };
    ImageHeader own = read_file(file, image, visit.wants ? PatchVisitor{wants, take} : visit);
    if (lift[2] == 0) stack = {{}, own.voxel_size, own.unit, own.doubts};
    add_slices(stack.size, own.size, file.path);
    stack.palettes.merge(own.palettes);
  }
  return stack;
}

// Programs that shrink files give each slice a palette of just its own colours, in any order.
bool do_palettes_agree(const std::set<Palette>& palettes) {
  // They are sorted, so each must begin with the one before.
  return std::ranges::adjacent_find(palettes, [](const Palette& first, const Palette& second) {
           return std::ranges::mismatch(first, second).in1 != first.end();
         }) == palettes.end();
}

// Decides on each voxel, and notes which values there are.
class Chooser {
 public:
  explicit Chooser(const std::function<bool(double)>& choose) : choose_(choose) {}

  // Most images hold small whole numbers, and each of those is decided once.
  std::uint8_t operator()(double value) {
    const auto whole = static_cast<int>(std::clamp(value, 0.0, whole_values - 1.0));
    if (whole != value) return note_other(value), decide(value);
    if (decided_[whole] == 0) decided_[whole] = 2 + decide(value);
    return decided_[whole] - 2;
  }

  void describe_whole_image(Mask& mask) {
    ranks::merge(std::as_writable_bytes(std::span(decided_)));
    for (int whole = 0; whole < whole_values; ++whole) {
      if (decided_[whole] != 0) mask.values.insert(whole);
    }
    for (const double value : ranks::gathered(std::vector(others_.begin(), others_.end())))
      mask.values.insert(value);
    mask.has_all_values = !ranks::any(others_.size() == most_others);
    mask.chooses_any = ranks::any(has_decided_[1]);
    mask.chooses_all = !ranks::any(has_decided_[0]);
  }

 private:
  static constexpr int whole_values = 65536;
  static constexpr std::size_t most_others = 1024;

  std::uint8_t decide(double value) {
    const std::uint8_t decision = choose_(value) ? 1 : 0;
    has_decided_[decision] = true;
    return decision;
  }

  void note_other(double value) {
    if (others_.size() == most_others && *others_.begin() <= value && value <= *others_.rbegin())
      return;
    others_.insert(value);
    if (others_.size() > most_others) others_.erase(std::next(others_.begin()));
  }

  const std::function<bool(double)>& choose_;
  std::vector<std::uint8_t> decided_ = std::vector<std::uint8_t>(whole_values);
  std::set<double> others_;
  std::array<bool, 2> has_decided_{};
};

}  // namespace

ImageFormat format_of(const Input& input) {
  if (input.array) return ImageFormat::array;
  const Path& path = input.path;
  if (fs::is_directory(path) || path.filename().string().find('*') != std::string::npos)
    return ImageFormat::series;
  const std::string ending = lower_case(path.extension().string());
  if (ending == ".tif" || ending == ".tiff") return ImageFormat::tiff;
  if (ending == ".png") return ImageFormat::png;
  if (ending == ".npy") return ImageFormat::npy;
  if (ending == ".mhd" || ending == ".mha") return ImageFormat::metaimage;
  if (ending == ".nrrd" || ending == ".nhdr") return ImageFormat::nrrd;
  return ending == ".h5" || ending == ".hdf5" ? ImageFormat::hdf5 : ImageFormat::raw;
}

bool is_image(const Path& path) {
  if (is_gzipped(path)) return is_image(Path(path).replace_extension());
  return format_of(path) != ImageFormat::raw || lower_case(path.extension().string()) == ".raw";
}

Image open_image(const Input& input, const ImageOptions& options) {
  const Path& path = input.path;
  Image image{input, options, {}, Pixels::indices};
  ranks::on_first([&] { image.header = read_stack(image, {}); });
  Index3& size = image.header.size;
  ranks::merge(std::as_writable_bytes(std::span(size)));
  ranks::maximum(image.header.voxel_size);
  image.header.unit = ranks::gathered(image.header.unit);
  if (ranks::any(!do_palettes_agree(image.header.palettes))) image.pixels = Pixels::colours;
  if (std::ranges::min(size) <= 0) throw InputError(path.string() + ": holds no slice");
  if (std::ranges::max(size) > most_cells_per_axis ||
      static_cast<double>(size[0] * size[1]) * static_cast<double>(size[2]) > 1e14) {
    throw InputError(
        fmt::format("{}: claims {} voxels; the limits are {} along an axis and 1e14 in all",
                    path.string(), fmt::join(size, " x "), most_cells_per_axis));
  }
  return image;
}

void visit_patches(const Image& image, const PatchVisitor& visit) { read_stack(image, visit); }

Mask read_mask(const Image& image, const Grid& grid, const Placement& placed,
               const std::function<bool(double)>& choose) {
  const Window window(grid, placed.cells);
  Index3 parts{};
  for (int axis = 0; axis < 3; ++axis)
    parts[axis] = placed.cells.extent(axis) / placed.voxels.extent(axis);
  // Counted from the image's first cell.
  const auto cells_of = [&](const Box& patch) {
    return subdivided(shifted(patch, negated(placed.voxels.low)), parts);
  };
  Mask mask;
  mask.box = window.bounds();
  // What lies outside the crop or the domain still counts among the image's values.
  const auto wants = [&](const Box& patch) {
    const Box cells = shifted(cells_of(patch), placed.cells.low);
    return window.meets(cells_of(patch)) ||
           (ranks::is_first() && overlap(cells, overlap(placed.cells, grid.domain())) != cells);
  };
  Chooser chooser(choose);
  std::vector<std::uint8_t> decisions;
  const auto take = [&](const Box& patch, std::span<const double> values) {
    decisions.resize(values.size());
    std::ranges::transform(values, decisions.begin(), std::ref(chooser));
    if (parts == Index3{1, 1, 1})
      return window.copy(cells_of(patch), decisions.data(), mask.chosen.data());
    const Box voxels{{}, patch.extents()};
    std::vector<std::uint8_t> row(voxels.extent(0) * parts[0]);
    visit_rows(subdivided(voxels, parts), [&](const Index3& first, std::int64_t length) {
      const std::int64_t start = voxels.offset_of({0, first[1] / parts[1], first[2] / parts[2]});
      for (std::int64_t x = 0; x < length; ++x) row[x] = decisions[start + x / parts[0]];
      const Index3 low = shifted(cells_of(patch).low, first);
      window.copy({low, shifted(low, {length, 1, 1})}, row.data(), mask.chosen.data());
    });
  };
  ranks::together([&] {
    require_room(2 * static_cast<double>(mask.box.size()), mask.box.extents(), image.input.path);
    mask.chosen.resize(mask.box.size());
    read_stack(image, {wants, take});
  });
  chooser.describe_whole_image(mask);
  return mask;
}

}  // namespace kernos::io
