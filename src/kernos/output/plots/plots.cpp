#include "kernos/output/plots/plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "kernos/output/plots/canvas.hpp"

namespace kernos::io {
namespace {

using Align = Canvas::Align;

constexpr int left_margin = 150;
constexpr int top_margin = 44;
constexpr int bottom_margin = 60;

constexpr std::array<Colour, 5> dark_to_light{
    {{45, 15, 90}, {55, 85, 150}, {30, 150, 145}, {110, 200, 95}, {250, 235, 60}}};
constexpr std::array<Colour, 5> blue_to_red{
    {{25, 60, 150}, {115, 165, 220}, {247, 247, 247}, {235, 145, 110}, {160, 20, 35}}};
constexpr std::array<Colour, 5> curve_colours{
    {{25, 95, 180}, {215, 95, 20}, {30, 140, 70}, {150, 60, 160}, {90, 90, 90}}};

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

double fraction_of(const PlotAxis& axis, double value) {
  return (value - axis.low) / (axis.high - axis.low);
}

// Never empty, so that a constant can be drawn too.
PlotAxis range_of(std::vector<double> values, double padding) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return {};
  const auto [low, high] = std::ranges::minmax(values);
  double extra = padding * (high - low);
  if (high - low <= 1e-5 * std::abs(high)) extra = high == 0 ? 1 : 1e-5 * std::abs(high);
  return {"", low - extra, high + extra};
}

// Round values, at least `gap` pixels apart.
std::vector<double> ticks_of(const PlotAxis& axis, int pixels, int gap) {
  const double least = (axis.high - axis.low) * gap / std::max(pixels, gap);
  double step = std::pow(10, std::floor(std::log10(least)));
  for (int k = 0; step < least; ++k) step *= k == 1 ? 2.5 : 2;
  std::vector<double> ticks;
  const double first = std::ceil(axis.low / step - 1e-9);
  for (int k = 0; k < 50 && first + k <= axis.high / step + 1e-9; ++k)
    ticks.push_back((first + k) * step + 0.0);
  return ticks;
}

struct Frame {
  int left, top, width, height;
  PlotAxis across, up;

  double x(double value) const { return left + width * fraction_of(across, value); }
  double y(double value) const {
    return top + height * (1 - std::clamp(fraction_of(up, value), 0.0, 1.0));
  }

  void draw_border(Canvas& canvas) const {
    for (const int edge : {top - 1, top + height}) canvas.fill(left - 1, edge, width + 2, 1, ink);
    for (const int edge : {left - 1, left + width}) canvas.fill(edge, top, 1, height, ink);
  }

  void draw_scale(Canvas& canvas, bool on_right) const {
    for (const double tick : ticks_of(up, height, 36)) {
      const auto at = static_cast<int>(y(tick));
      canvas.fill(on_right ? left + width : left - 6, at, 6, 1, ink);
      canvas.text(on_right ? left + width + 10 : left - 10, at, fmt::format("{:.7g}", tick),
                  on_right ? Align::left : Align::right);
    }
  }

  void draw_axes(Canvas& canvas) const {
    draw_border(canvas);
    draw_scale(canvas, false);
    for (const double tick : ticks_of(across, width, 110)) {
      canvas.fill(static_cast<int>(x(tick)), top + height, 1, 6, ink);
      canvas.text(static_cast<int>(x(tick)), top + height + 18, fmt::format("{:g}", tick),
                  Align::centre);
    }
    canvas.text(left + width / 2, top + height + 42, across.name, Align::centre);
    canvas.text(8, top + height / 2, up.name, Align::left);
  }
};

PlotAxis colour_range(const Map& map) {
  if (!map.is_signed) return range_of(map.values, 0);
  std::vector<double> sizes{0};
  for (const double value : map.values) {
    if (std::isfinite(value)) sizes.push_back(std::abs(value));
  }
  const auto large = sizes.begin() + std::ssize(sizes) * 99 / 100;
  std::ranges::nth_element(sizes, large);
  return range_of({-*large, *large}, 0);
}

}  // namespace

void plot_map(const Path& path, const Map& map) {
  const auto rows = static_cast<int>(map.values.size() / map.columns);
  const double aspect = (map.axes[0].high - map.axes[0].low) / (map.axes[1].high - map.axes[1].low);
  const Frame frame{left_margin,
                    top_margin,
                    static_cast<int>(std::clamp(700 * aspect, 100.0, 1100.0)),
                    static_cast<int>(std::clamp(1100 / aspect, 100.0, 700.0)),
                    map.axes[0],
                    map.axes[1]};
  Frame bar = frame;
  bar.left += frame.width + 24;
  bar.width = 22;
  bar.up = colour_range(map);
  const auto& scale = map.is_signed ? blue_to_red : dark_to_light;
  const int title_width = Canvas::letter_width * static_cast<int>(map.title.size());

  Canvas canvas(std::max(bar.left + 180, frame.left + title_width),
                top_margin + frame.height + bottom_margin);
  for (int y = 0; y < frame.height; ++y) {
    const int row = (frame.height - 1 - y) * rows / frame.height;
    for (int x = 0; x < frame.width; ++x) {
      const double value = map.values[row * map.columns + x * map.columns / frame.width];
      canvas.fill(frame.left + x, frame.top + y, 1, 1, shade(scale, fraction_of(bar.up, value)));
    }
    canvas.fill(bar.left, bar.top + y, bar.width, 1, shade(scale, 1 - (y + 0.5) / bar.height));
  }
  frame.draw_axes(canvas);
  bar.draw_border(canvas);
  bar.draw_scale(canvas, true);
  canvas.text(frame.left, top_margin / 2, map.title, Align::left);
  canvas.save(path);
}

void plot_curves(const Path& path, const Curve& abscissa, const std::vector<Panel>& panels,
                 double start_up) {
  constexpr int width = 1000;
  constexpr int height = 240;
  constexpr int pitch = top_margin + height + bottom_margin;
  Canvas canvas(left_margin + width + 60, pitch * static_cast<int>(panels.size()));
  Frame frame{left_margin, top_margin, width, height, range_of(abscissa.values, 0), {}};
  frame.across.name = abscissa.name;
  for (const Panel& panel : panels) {
    std::vector<double> late;
    for (const Curve& curve : panel.curves) {
      const auto skipped =
          static_cast<std::ptrdiff_t>(start_up * static_cast<double>(curve.values.size()));
      late.insert(late.end(), curve.values.begin() + skipped, curve.values.end());
    }
    frame.up = range_of(late, 0.1);
    canvas.text(frame.left, frame.top - top_margin / 2, panel.title, Align::left);
    int legend = frame.left + frame.width;
    for (std::size_t number = 0; number < panel.curves.size(); ++number) {
      const auto& [name, values] = panel.curves[number];
      const Colour colour = curve_colours.at(number % curve_colours.size());
      for (std::size_t k = 1; k < values.size(); ++k) {
        const double before = fraction_of(frame.up, values[k - 1]);
        const double after = fraction_of(frame.up, values[k]);
        if (!(std::max(before, after) >= 0 && std::min(before, after) <= 1)) continue;
        canvas.line(frame.x(abscissa.values[k - 1]), frame.y(values[k - 1]),
                    frame.x(abscissa.values[k]), frame.y(values[k]), colour);
      }
      canvas.text(legend, frame.top - top_margin / 2, name, Align::right, colour);
      legend -= Canvas::letter_width * (static_cast<int>(name.size()) + 2);
    }
    frame.draw_axes(canvas);
    frame.top += pitch;
  }
  canvas.save(path);
}

}  // namespace kernos::io
