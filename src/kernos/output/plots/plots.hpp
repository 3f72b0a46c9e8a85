// Pictures for a first look at a result.
#pragma once

#include <array>
#include <vector>

#include "kernos/formats/files.hpp"

namespace kernos::io {

struct PlotAxis {
  std::string name;
  double low = 0;
  double high = 1;
};

struct Map {
  std::string title;
  std::array<PlotAxis, 2> axes;
  int columns = 0;
  std::vector<double> values;  // rows from the bottom; NaN is drawn as a solid
  bool is_signed = false;      // colours diverge from 0, and saturate for the largest hundredth
};

void plot_map(const Path& path, const Map& map);

struct Curve {
  std::string name;
  std::vector<double> values;
};

struct Panel {
  std::string title;
  std::vector<Curve> curves;
};

// One panel below the other. Their scales leave out that first share of the values, where a
// start-up would dwarf the rest.
void plot_curves(const Path& path, const Curve& abscissa, const std::vector<Panel>& panels,
                 double start_up);

}  // namespace kernos::io
