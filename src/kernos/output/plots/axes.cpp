#include "kernos/output/plots/axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kernos::io {
namespace {

constexpr double tick_length = 5;
constexpr double label_room = 34;

std::string label_of(const Quantity& quantity) {
  return quantity.unit.empty() ? quantity.name
                               : fmt::format("{} [{}]", quantity.name, quantity.unit);
}

std::vector<Tick> upright_ticks(const Axes& axes) {
  return ticks_of(axes.up, axes.area.height, 30);
}

std::vector<Tick> level_ticks(const Axes& axes) {
  double gap = 70;
  for (const Tick& tick : ticks_of(axes.across, axes.area.width, gap))
    gap = std::max(gap, Canvas::text_width(tick.text) + 24);
  return ticks_of(axes.across, axes.area.width, gap);
}

void draw_border(Canvas& canvas, const Area& area) {
  for (const double y : {area.top - 1, area.bottom()})
    canvas.rule({area.left - 1, y}, {area.right(), y});
  for (const double x : {area.left - 1, area.right()})
    canvas.rule({x, area.top}, {x, area.bottom()});
}

void draw_upright_scale(Canvas& canvas, const Axes& axes, bool on_right) {
  const double edge = on_right ? axes.area.right() : axes.area.left - 1;
  const double outwards = on_right ? 1 : -1;
  for (const auto& [value, text] : upright_ticks(axes)) {
    const double y = axes.at(0, value).y;
    canvas.rule({edge, y}, {edge + outwards * tick_length, y});
    canvas.text({edge + outwards * 2 * tick_length, y}, text, {on_right ? 0.0 : 1.0});
  }
  canvas.text({edge + outwards * (axes.scale_width() - label_room / 2),
               axes.area.top + axes.area.height / 2},
              label_of(axes.up.quantity), {.anchor = 0.5, .is_upright = true});
}

// With 2 and 5 between them where there is room.
std::vector<Tick> decade_ticks(const PlotAxis& axis, double pixels, double gap) {
  const double decades_apart = gap / pixels * std::log10(axis.high / axis.low);
  const int step = std::max(static_cast<int>(std::ceil(decades_apart)), 1);
  std::vector<Tick> ticks;
  for (auto power = static_cast<int>(std::floor(std::log10(axis.low)));
       power <= std::log10(axis.high) + 1e-9; power += step) {
    for (const int digit : {1, 2, 5}) {
      const double value = digit * std::pow(10, power);
      if ((digit == 1 || decades_apart < 0.3) &&
          std::abs(fraction_of(axis, value) - 0.5) < 0.5 + 1e-9)
        ticks.push_back({value, fmt::format("{:g}", value)});
    }
  }
  return ticks;
}

}  // namespace

PlotAxis range_of(const Quantity& quantity, std::vector<double> values, double padding) {
  if (quantity.is_logarithmic) {
    for (double& value : values) value = std::log(value);
    const PlotAxis logarithms = range_of({}, std::move(values), padding);
    return {quantity, std::exp(logarithms.low), std::exp(logarithms.high)};
  }
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return {quantity};
  const auto [low, high] = std::ranges::minmax(values);
  double extra = padding * (high - low);
  if (high - low <= 1e-5 * std::abs(high)) extra = high == 0 ? 1 : 1e-5 * std::abs(high);
  return {quantity, low - extra, high + extra};
}

std::vector<Tick> ticks_of(const PlotAxis& axis, double pixels, double gap) {
  if (axis.quantity.is_logarithmic && axis.high > 10 * axis.low)
    return decade_ticks(axis, pixels, gap);
  const double least = (axis.high - axis.low) * gap / std::max(pixels, 2 * gap);
  if (!std::isnormal(least)) return {};
  double step = std::pow(10, std::floor(std::log10(least)));
  for (int k = 0; step < least; ++k) step *= k == 1 ? 2.5 : 2;
  const auto power_of = [](double value) {
    return static_cast<int>(std::floor(std::log10(value) + 1e-9));
  };
  const int last_digit = power_of(step);
  const int first_digit = std::max(power_of(std::max(-axis.low, axis.high)), last_digit);
  const bool is_plain = first_digit > -5 && first_digit < 6;
  std::vector<Tick> ticks;
  const double first = std::ceil(axis.low / step - 1e-9);
  for (int k = 0; k < 50 && first + k <= axis.high / step + 1e-9; ++k) {
    const double value = (first + k) * step + 0.0;
    const std::string size =
        is_plain ? fmt::format("{:.{}f}", std::abs(value), std::max(-last_digit, 0))
                 : fmt::format("{:.{}e}", std::abs(value), first_digit - last_digit);
    ticks.push_back({value, value == 0 ? "0" : (value < 0 ? "−" : "") + size});
  }
  return ticks;
}

double Axes::scale_width() const {
  double widest = 0;
  for (const Tick& tick : upright_ticks(*this))
    widest = std::max(widest, Canvas::text_width(tick.text));
  return std::ceil(2 * tick_length + widest + label_room);
}

void Axes::draw_grid(Canvas& canvas) const {
  constexpr Colour faint{228, 228, 228};
  for (const Tick& tick : upright_ticks(*this))
    canvas.rule(at(across.low, tick.value), at(across.high, tick.value), faint);
  for (const Tick& tick : level_ticks(*this))
    canvas.rule(at(tick.value, up.low), at(tick.value, up.high), faint);
}

void Axes::draw(Canvas& canvas) const {
  draw_border(canvas, area);
  draw_upright_scale(canvas, *this, false);
  for (const auto& [value, text] : level_ticks(*this)) {
    const double x = at(value, 0).x;
    canvas.rule({x, area.bottom()}, {x, area.bottom() + tick_length});
    canvas.text({x, area.bottom() + 18}, text, {0.5});
  }
  canvas.text({area.left + area.width / 2, area.bottom() + 42}, label_of(across.quantity), {0.5});
}

void Axes::draw_as_colour_bar(Canvas& canvas) const {
  draw_border(canvas, area);
  draw_upright_scale(canvas, *this, true);
}

}  // namespace kernos::io
