#include "kernos/formats/images/cell_file.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "kernos/core/errors.hpp"
#include "kernos/formats/images/colours.hpp"
#include "kernos/formats/images/window.hpp"

namespace kernos::io {
namespace {

[[noreturn]] void refuse_shape(const Path& path, const Shape& shape, const Grid& grid) {
  throw InputError(fmt::format("{}: has the shape ({}), but the domain needs ({}, {}, {}): z, y, x",
                               path.string(), fmt::join(shape, ", "), grid.cells[2], grid.cells[1],
                               grid.cells[0]));
}

// An array's axes that stand for z, y and x, and its values for each cell.
struct Arrangement {
  std::vector<int> axes;
  int components;
};

// Leading axes of one cell may be left out.
Arrangement arrangement_of(const Shape& shape, const Grid& grid, const Path& path) {
  for (const bool has_components : {false, true}) {
    if (shape.empty() || (has_components && (shape.back() < grid.dimensions || shape.back() > 3)))
      break;
    const std::vector<int> axes =
        image_axes({shape.begin(), shape.end() - (has_components ? 1 : 0)});
    if (axes.empty() || axes.size() > 3) continue;
    Index3 cells{1, 1, 1};
    std::transform(axes.rbegin(), axes.rend(), cells.begin(),
                   [&](int axis) { return shape[axis]; });
    if (cells == grid.cells) return {axes, has_components ? static_cast<int>(shape.back()) : 1};
  }
  refuse_shape(path, shape, grid);
}

// Makes room in the field, and returns what fills it.
PatchVisitor keep_in(CellValues& field, int components, const Grid& grid, const Path& path) {
  const Window window(grid, grid.domain());
  require_room(8.0 * components * static_cast<double>(window.bounds().size()),
               window.bounds().extents(), path);
  field = {window.bounds(), components, std::vector<double>(window.bounds().size() * components)};
  const auto take = [&, window, components](const Box& patch, std::span<const double> values) {
    if (std::ranges::any_of(values, is_colour))
      throw InputError(path.string() +
                       ": holds colours, and not one number for each cell; save it as grey");
    const auto bad = std::ranges::find_if(values, [](double v) { return !std::isfinite(v); });
    if (bad == values.end())
      return window.copy(patch, values.data(), field.values.data(), components);
    throw InputError(
        fmt::format("{}: holds {} in cell ({})", path.string(), *bad,
                    fmt::join(patch.cell_at((bad - values.begin()) / components), ", ")));
  };
  return {[window](const Box& patch) { return window.meets(patch); }, take};
}

void read_dataset(CellValues& field, const Path& path, const DatasetChoice& choice,
                  const Grid& grid) try {
  const Hdf5File file(path, Hdf5File::Mode::read);
  const Dataset dataset = file.open_chosen(choice);
  const Arrangement stored = arrangement_of(dataset.shape(), grid, path);
  const auto fill = [&](const Box& patch, double* values) {
    dataset.read_numbers(patch, stored.axes, values);
  };
  keep_in(field, stored.components, grid, path).offer(grid.domain(), fill, stored.components);
} catch (const std::runtime_error& error) {
  throw InputError(error.what());
}

void read_array(CellValues& field, const Path& name, const HostArray& array, const Grid& grid) {
  const int components = arrangement_of(array.shape(), grid, name).components;
  const auto fill = [&](const Box& patch, double* values) {
    array.read(grid.domain().offset_of(patch.low) * components, patch.size() * components, values);
  };
  keep_in(field, components, grid, name).offer(grid.domain(), fill, components);
}

}  // namespace

CellValues read_cell_values(const Input& input, const DatasetChoice& dataset, const Grid& grid) {
  const Path& path = input.path;
  CellValues field;
  if (input.array) {
    ranks::together([&] { read_array(field, path, *input.array, grid); });
    return field;
  }
  if (format_of(path) == ImageFormat::raw)
    throw InputError(path.string() + ": is not .h5, .npy, .tif, .png or a folder of slices");
  if (format_of(path) == ImageFormat::hdf5) {
    ranks::together([&] { read_dataset(field, path, dataset, grid); });
    return field;
  }
  const Image image = open_image(path, {});
  const Index3& size = image.header.size;
  if (size != grid.cells) refuse_shape(path, {size[2], size[1], size[0]}, grid);
  ranks::together([&] { visit_patches(image, keep_in(field, 1, grid, path)); });
  return field;
}

}  // namespace kernos::io
