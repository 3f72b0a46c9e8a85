#include "kernos/io/cell_file.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kernos/core/errors.hpp"

namespace kernos::io {
namespace {

[[noreturn]] void refuse_shape(const Path& path, const Shape& shape, const Grid& grid) {
  throw InputError(fmt::format("{}: has the shape ({}), but the domain needs ({}, {}, {}): z, y, x",
                               path.string(), fmt::join(shape, ", "), grid.cells[2], grid.cells[1],
                               grid.cells[0]));
}

// Leading axes of one cell may be left out.
bool matches(const Shape& shape, const Grid& grid) {
  if (shape.empty() || shape.size() > 3) return false;
  Index3 cells{1, 1, 1};
  std::copy(shape.rbegin(), shape.rend(), cells.begin());
  return cells == grid.cells;
}

CellValues read_dataset(const Path& path, const DatasetChoice& choice, const Grid& grid) try {
  const Hdf5File file(path, Hdf5File::Mode::read);
  const Dataset dataset = file.open_chosen(choice);
  const Shape shape = dataset.shape();
  CellValues field{grid.domain(), 1, {}};
  if (!matches(shape, grid)) {
    if (shape.empty() || shape.back() < grid.dimensions || shape.back() > 3 ||
        !matches({shape.begin(), shape.end() - 1}, grid)) {
      refuse_shape(path, shape, grid);
    }
    field.components = static_cast<int>(shape.back());
  }
  field.values.resize(field.box.size() * field.components);
  dataset.read_numbers(Shape(shape.size()), shape, field.values.data());
  return field;
} catch (const std::runtime_error& error) {
  throw InputError(error.what());
}

CellValues read_image(const Path& path, const Grid& grid) {
  if (format_of(path) == ImageFormat::raw)
    throw InputError(path.string() + ": is not .h5, .npy, .tif, .png or a folder of slices");
  CellValues field{grid.domain(), 1, {}};
  const Index3 size = visit_slices(path, {}, [&](const Slice& slice) {
    if (std::ssize(field.values) < field.box.size())
      field.values.insert(field.values.end(), slice.values.begin(), slice.values.end());
  });
  if (size != grid.cells) refuse_shape(path, {size[2], size[1], size[0]}, grid);
  return field;
}

}  // namespace

CellValues read_cell_values(const Path& path, const DatasetChoice& dataset, const Grid& grid) {
  CellValues field = format_of(path) == ImageFormat::hdf5 ? read_dataset(path, dataset, grid)
                                                          : read_image(path, grid);
  const auto bad = std::ranges::find_if(field.values, [](double v) { return !std::isfinite(v); });
  if (bad != field.values.end()) {
    throw InputError(fmt::format(
        "{}: holds {} in cell ({})", path.string(), *bad,
        fmt::join(field.box.cell_at((bad - field.values.begin()) / field.components), ", ")));
  }
  return field;
}

}  // namespace kernos::io
