#include "kernos/cases/scene/outline.hpp"

#include <fmt/format.h>

#include "kernos/ranks/ranks.hpp"

namespace kernos::cases {
namespace {

// For each line of sight, 1 more than the index of the last cell whose label is shown, or 0.
std::vector<double> heights_of(const Sight& sight, const std::vector<std::uint8_t>& is_shown) {
  const Grid& grid = sight.scene.grid;
  const int axis = sight.axis;
  Box plane = grid.domain();
  plane.high[axis] = 1;
  std::vector<double> heights(plane.size());
  const auto raise = [&](const Index3& cell) {
    double& height = heights[plane.offset_of(step_along(cell, axis, -cell[axis]))];
    height = std::max(height, static_cast<double>(cell[axis] + 1));
  };
  visit_rows(grid.owned, [&](const Index3& first, std::int64_t length) {
    const std::uint8_t* const row = &sight.labels.values()[sight.labels.box().offset_of(first)];
    for (std::int64_t x = 0; x < length; ++x) {
      if (is_shown[row[x]] != 0) raise(step_along(first, 0, x));
    }
  });
  std::ranges::for_each(sight.thin, raise);
  ranks::maximum(heights);
  return heights;
}

std::vector<std::uint8_t> outer_bodies(const Scene& scene) {
  std::vector<std::uint8_t> is_shown{0};
  for (const geometry::Shape& shape : scene.bodies.shapes)
    is_shown.push_back(shape.is_inverted ? 0 : 1);
  // The solid of a flow that diffusion is given has a name but no shape.
  is_shown.resize(scene.bodies.names.size() + 1, 1);
  return is_shown;
}

}  // namespace

double frontal_area(const Sight& sight) {
  const Grid& grid = sight.scene.grid;
  const std::vector<double> heights = heights_of(sight, outer_bodies(sight.scene));
  return static_cast<double>(std::ssize(heights) - std::ranges::count(heights, 0.0)) *
         grid.cell_volume() / grid.spacing[sight.axis];
}

std::string draw_outline(const Sight& sight, const Pictures& pictures) {
  if (sight.scene.bodies.names.empty()) return {};
  Grid flat = sight.scene.grid;
  const int axis = sight.axis;
  std::vector<std::uint8_t> is_shown = outer_bodies(sight.scene);
  const bool shows_space = std::ranges::count(is_shown, 0) > 1;
  if (shows_space) {
    is_shown.assign(is_shown.size(), 0);
    is_shown[0] = 1;
  }
  const std::vector<double> heights = heights_of(sight, is_shown);

  // It is drawn as the one slice of a grid that the first rank owns.
  flat.dimensions = std::min(flat.dimensions, 2);
  flat.cells[axis] = 1;
  flat.owned = ranks::is_first() ? flat.domain() : Box{};
  const auto field_of = [&](auto value_of) {
    const auto read = [&, value_of](const Box& box, void* target) {
      visit_cells(box, [&](const Index3& cell) {
        static_cast<double*>(target)[box.offset_of(cell)] =
            value_of(heights[flat.domain().offset_of(cell)]);
      });
    };
    return FieldAccess{"", Element::float64, 1, read, {}};
  };
  const io::SlicePicture picture{
      fmt::format("{}, seen down {}", shows_space ? "the space in the bodies" : "the bodies' cells",
                  "xyz"[axis]),
      {std::string(1, "xyz"[axis]), pictures.units.length},
      pictures.units.length,
      axis,
      0,
      {}};
  return io::draw_slice(picture, flat, field_of([&](double height) {
                          return flat.origin[axis] + height * flat.spacing[axis];
                        }),
                        field_of([](double height) { return height == 0 ? 1.0 : 0.0; }));
}

}  // namespace kernos::cases
