#include "kernos/output/plots/plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernos/output/plots/axes.hpp"

namespace kernos::io {
namespace {

constexpr double title_size = 17;
constexpr double margin = 8;
constexpr double least_left = 150;  // so that the pictures of several runs line up

constexpr std::array<Colour, 5> dark_to_light{
    {{45, 15, 90}, {55, 85, 150}, {30, 150, 145}, {110, 200, 95}, {250, 235, 60}}};
constexpr std::array<Colour, 5> blue_to_red{
    {{25, 60, 150}, {115, 165, 220}, {247, 247, 247}, {235, 145, 110}, {160, 20, 35}}};
constexpr std::array<Colour, most_curves> curve_colours{
    {{25, 95, 180}, {215, 95, 20}, {30, 140, 70}, {150, 60, 160}, {90, 90, 90}, {190, 160, 0}}};

Colour shade(const std::array<Colour, 5>& scale, double fraction) {
  if (std::isnan(fraction)) return {120, 120, 120};
  const double position = 4 * std::clamp(fraction, 0.0, 1.0);
  const int below = std::min(static_cast<int>(position), 3);
  Colour colour{};
  for (int k = 0; k < 3; ++k) {
    colour[k] = static_cast<std::uint8_t>(
        std::lerp(scale[below][k], scale[below + 1][k], position - below));
  }
  return colour;
}

PlotAxis colour_range(const Map& map) {
  if (!map.is_signed) return range_of(map.quantity, map.values, 0);
  std::vector<double> sizes{0};
  for (const double value : map.values) {
    if (std::isfinite(value)) sizes.push_back(std::abs(value));
  }
  const auto large = sizes.begin() + std::ssize(sizes) * 99 / 100;
  std::ranges::nth_element(sizes, large);
  return range_of(map.quantity, {-*large, *large}, 0);
}

std::vector<double> late_values(const Panel& panel, double start_up) {
  std::vector<double> late;
  for (const Curve& curve : panel.curves) {
    const auto skipped =
        static_cast<std::ptrdiff_t>(start_up * static_cast<double>(curve.values.size()));
    late.insert(late.end(), curve.values.begin() + skipped, curve.values.end());
  }
  return late;
}

// With a legend above them.
void draw_curves(Canvas& canvas, const Axes& axes, const std::vector<double>& positions,
                 const Panel& panel) {
  Area legend{axes.area.left, axes.area.top - 26, 26, 20};
  for (std::size_t number = 0; number < panel.curves.size(); ++number) {
    const auto& [name, values, errors] = panel.curves[number];
    const Colour colour = curve_colours.at(number % most_curves);
    std::vector<Pixel> points;
    for (std::size_t k = 0; k < values.size(); ++k)
      points.push_back(axes.at(positions[k], values[k]));
    canvas.line(points, colour, 2, axes.area);
    for (std::size_t k = 0; k < errors.size(); ++k) {
      canvas.line({axes.at(positions[k], values[k] - errors[k]),
                   axes.at(positions[k], values[k] + errors[k])},
                  colour, 1, axes.area);
    }
    const double y = legend.top + legend.height / 2;
    canvas.line({{legend.left, y}, {legend.right(), y}}, colour, 2, legend);
    canvas.text({legend.right() + 6, y}, name);
    legend.left = legend.right() + Canvas::text_width(name) + 30;
  }
}

}  // namespace

std::string with_unit(double value, const std::string& unit) {
  return fmt::format("{:.5g}{}", value, unit == "time" || unit == "length" ? "" : " " + unit);
}

std::string plot_map(const Map& map) {
  const double aspect = (map.axes[0].high - map.axes[0].low) / (map.axes[1].high - map.axes[1].low);
  Axes field{{0, Axes::above, std::floor(std::clamp(700 * aspect, 100.0, 1100.0)),
              std::floor(std::clamp(1100 / aspect, 100.0, 700.0))},
             map.axes[0],
             map.axes[1]};
  field.area.left = std::max(least_left, margin + field.scale_width());
  const Axes bar{
      {field.area.right() + 24, Axes::above, 22, field.area.height}, {}, colour_range(map)};
  const double right = std::max(bar.area.right() + bar.scale_width(),
                                field.area.left + Canvas::text_width(map.title, title_size));
  Canvas canvas(right + margin, field.area.bottom() + Axes::below);

  const auto& scale = map.is_signed ? blue_to_red : dark_to_light;
  std::vector<Colour> colours;
  for (auto row = map.values.end(); row != map.values.begin(); row -= map.columns) {
    std::transform(row - map.columns, row, std::back_inserter(colours),
                   [&](double value) { return shade(scale, fraction_of(bar.up, value)); });
  }
  canvas.image(field.area, map.columns, colours);
  colours.resize(256);
  for (int k = 0; k < 256; ++k) colours[k] = shade(scale, 1 - k / 255.0);
  canvas.image(bar.area, 1, colours);
  field.draw(canvas);
  bar.draw_as_colour_bar(canvas);
  canvas.text({field.area.left, Axes::above / 2}, map.title, {.size = title_size});
  return canvas.png();
}

std::string plot_curves(const Quantity& across, const std::vector<double>& positions,
                        const std::vector<Panel>& panels, double start_up) {
  constexpr double width = 1000;
  constexpr double height = 240;
  std::vector<Axes> frames;
  double left = least_left;
  double top = 0;
  for (const Panel& panel : panels) {
    frames.push_back({{0, top + Axes::above, width, height},
                      range_of(across, positions, 0),
                      range_of(panel.quantity, late_values(panel, start_up), 0.1)});
    left = std::max(left, margin + frames.back().scale_width());
    top = frames.back().area.bottom() + Axes::below;
  }
  Canvas canvas(left + width + 50, top);
  for (std::size_t k = 0; k < panels.size(); ++k) {
    frames[k].area.left = left;
    frames[k].draw_grid(canvas);
    draw_curves(canvas, frames[k], positions, panels[k]);
    frames[k].draw(canvas);
  }
  return canvas.png();
}

}  // namespace kernos::io
