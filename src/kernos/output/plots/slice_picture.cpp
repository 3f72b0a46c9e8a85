#include "kernos/output/plots/slice_picture.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kernos/ranks/ranks.hpp"

namespace kernos::io {
namespace {

template <class Value>
std::vector<double> read_as(const FieldAccess& field, const Box& box) {
  std::vector<Value> values(box.size() * field.components);
  field.read(box, values.data());
  return {values.begin(), values.end()};
}

std::vector<double> read(const FieldAccess& field, const Box& box) {
  if (field.element == Element::uint8) return read_as<std::uint8_t>(field, box);
  return field.element == Element::float32 ? read_as<float>(field, box)
                                           : read_as<double>(field, box);
}

}  // namespace

std::string draw_slice(const SlicePicture& picture, const Grid& grid, const FieldAccess& field,
                       const FieldAccess& labels) {
  const int across = picture.normal == 0 ? 1 : 0;
  const int up = picture.normal == 2 ? 1 : 2;
  const auto axis = [&](int k) {
    return PlotAxis{{std::string(1, "xyz"[k]), picture.length_unit},
                    grid.face_position(2 * k),
                    grid.face_position(2 * k + 1)};
  };
  // A picture has no more pixels than this on a side.
  const std::int64_t columns = std::min<std::int64_t>(grid.cells[across], 1100);
  const std::int64_t rows = std::min<std::int64_t>(grid.cells[up], 700);
  Map map{picture.title,
          picture.quantity,
          {axis(across), axis(up)},
          static_cast<int>(columns),
          {},
          picture.component.has_value()};

  if (grid.dimensions == 3) {
    map.title +=
        fmt::format(", {} = {}", "xyz"[picture.normal],
                    with_unit(grid.centre(picture.normal, picture.layer), picture.length_unit));
  }

  // Each rank fills in the pixels of its own cells.
  map.values.resize(rows * columns);
  Box plane = grid.owned;
  plane.low[picture.normal] = picture.layer;
  plane.high[picture.normal] = picture.layer + 1;
  // Several rows at a time, but never a whole large plane.
  const std::int64_t rows_per_read = std::max<std::int64_t>(1, 500'000 / grid.cells[across]);
  plane.high[up] = 0;
  std::vector<double> values;
  std::vector<double> solid;
  for (std::int64_t row = 0; row < rows; ++row) {
    Index3 cell = plane.low;
    cell[up] = (2 * row + 1) * grid.cells[up] / (2 * rows);
    cell[across] = plane.low[across];
    if (!grid.owned.contains(cell)) continue;
    if (cell[up] >= plane.high[up]) {
      plane.low[up] = cell[up];
      plane.high[up] = std::min(cell[up] + rows_per_read, grid.owned.high[up]);
      values = read(field, plane);
      solid = read(labels, plane);
    }
    for (std::int64_t column = 0; column < columns; ++column) {
      cell[across] = (2 * column + 1) * grid.cells[across] / (2 * columns);
      if (!plane.contains(cell)) continue;
      const double* const at = &values[plane.offset_of(cell) * field.components];
      const bool is_length = field.components == 3 && !picture.component;
      const double value =
          is_length ? std::hypot(at[0], at[1], at[2]) : at[picture.component.value_or(0)];
      map.values[row * columns + column] = solid[plane.offset_of(cell)] != 0 ? std::nan("") : value;
    }
  }
  ranks::merge(std::as_writable_bytes(std::span(map.values)));
  std::string png;
  ranks::on_first([&] { png = plot_map(map); });
  return png;
}

}  // namespace kernos::io
