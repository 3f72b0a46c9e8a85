#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace kernos::pairs {

struct Statistics {
  std::int64_t count = 0;
  double sum = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  void add(const Statistics& part) {
    count += part.count;
    sum += part.sum;
    min = std::min(min, part.min);
    max = std::max(max, part.max);
  }
};

}  // namespace kernos::pairs
