#pragma once

#include <optional>
#include <span>

namespace kernos::lbm {

struct Oscillation {
  double mean = 0;  // over the whole periods, if there are any
  double min = 0;   // peaks between samples come from a parabola
  double max = 0;
  std::optional<double> period;  // in samples; it takes two whole ones
};

// Of evenly spaced samples, at least one. A swing below `noise` has no period.
Oscillation analyse(std::span<const double> samples, double noise);

}  // namespace kernos::lbm
