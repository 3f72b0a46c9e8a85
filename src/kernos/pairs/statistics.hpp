#pragma once

#include <cstdint>
#include <limits>

namespace kernos::pairs {

// A distance, and a row at or shortly before the first pair that has it.
struct Extreme {
  double distance;
  int row = 0;
};

struct Statistics {
  double sum = 0;
  Extreme min{std::numeric_limits<double>::infinity()};
  Extreme max{-std::numeric_limits<double>::infinity()};

  constexpr void join(const Statistics& part) {
    sum += part.sum;
    if (part.min.distance < min.distance ||
        (part.min.distance == min.distance && part.min.row < min.row))
      min = part.min;
    if (part.max.distance > max.distance ||
        (part.max.distance == max.distance && part.max.row < max.row))
      max = part.max;
  }
};

}  // namespace kernos::pairs
