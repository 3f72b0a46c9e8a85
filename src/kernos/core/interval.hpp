// Interval arithmetic: bounds on a formula that hold however briefly it takes a value.
#pragma once

#include "kernos/core/formula.hpp"

namespace kernos {

struct Interval {
  double low = 0;
  double high = 0;
};

// For all x, y, z and t in those intervals. The bounds close in as the intervals shrink.
Interval bounds_of(const Formula& formula, const std::array<Interval, 4>& variables);

}  // namespace kernos
