// Pictures for a first look at a result. Each comes as the bytes of a PNG file.
#pragma once

#include <array>
#include <vector>

#include "kernos/formats/files.hpp"

namespace kernos::io {

struct Quantity {
  std::string name;
  std::string unit{};           // none for a pure number
  bool is_logarithmic = false;  // its axis, which then shows only what is above 0
};

// A value for a title. A unit that is only its quantity's name, such as "time", is left out.
std::string with_unit(double value, const std::string& unit);

struct PlotAxis {
  Quantity quantity;
  double low = 0;
  double high = 1;
};

struct Map {
  std::string title;
  Quantity quantity;
  std::array<PlotAxis, 2> axes;
  int columns = 0;
  std::vector<double> values;  // rows from the bottom; NaN is drawn as a solid
  bool is_signed = false;      // colours diverge from 0, and saturate for the largest hundredth
};

std::string plot_map(const Map& map);

struct Curve {
  std::string name;
  std::vector<double> values;
  std::vector<double> errors{};  // drawn as bars, if there are any
};

// That have a colour of their own.
inline constexpr std::size_t most_curves = 6;

struct Panel {
  Quantity quantity;
  std::vector<Curve> curves;
};

// One panel below the other. Their scales leave out that first share of the values, where a
// start-up would dwarf the rest.
std::string plot_curves(const Quantity& across, const std::vector<double>& positions,
                        const std::vector<Panel>& panels, double start_up);

}  // namespace kernos::io
