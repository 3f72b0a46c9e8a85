// The frame of a plot: its scales, ticks and labels.
#pragma once

#include <cmath>

#include "kernos/output/plots/canvas.hpp"
#include "kernos/output/plots/plots.hpp"

namespace kernos::io {

// That holds the finite values. Never empty, so that a constant can be drawn too.
PlotAxis range_of(const Quantity& quantity, std::vector<double> values, double padding);

inline double fraction_of(const PlotAxis& axis, double value) {
  if (axis.quantity.is_logarithmic)
    return std::log(value / axis.low) / std::log(axis.high / axis.low);
  return (value - axis.low) / (axis.high - axis.low);
}

struct Tick {
  double value;
  std::string text;
};

// Round values, at least `gap` pixels apart, all with as many digits as tell them apart.
std::vector<Tick> ticks_of(const PlotAxis& axis, double pixels, double gap);

struct Axes {
  // The room that the title above and the scale below take.
  static constexpr double above = 44;
  static constexpr double below = 60;

  Area area;
  PlotAxis across, up;

  Pixel at(double x, double y) const {
    return {area.left + area.width * fraction_of(across, x),
            area.bottom() - area.height * fraction_of(up, y)};
  }

  // That the upright scale takes beside the area.
  double scale_width() const;

  void draw_grid(Canvas& canvas) const;
  void draw(Canvas& canvas) const;
  // With only the upright scale, on the right.
  void draw_as_colour_bar(Canvas& canvas) const;
};

}  // namespace kernos::io
