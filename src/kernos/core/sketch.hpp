// Measures how much a field changed without keeping a copy of it. A sum of the values with random
// signs changes by the 2-norm of the field's change, in the mean square (Alon, Matias and Szegedy).
#pragma once

#include <array>
#include <limits>

#include "kernos/core/hash.hpp"
#include "kernos/core/portable.hpp"

namespace kernos {

// Eight signed sums, then the sum of squares.
inline constexpr int sketch_size = 9;
using Sketch = std::array<double, sketch_size>;

template <std::size_t Components>
KERNOS_INLINE void add_to_sketch(double* sketch, std::int64_t cell,
                                 const std::array<double, Components>& values) {
  std::uint64_t signs = random_bits(0, static_cast<std::uint64_t>(cell));
  for (const double value : values) {
    for (int k = 0; k < sketch_size - 1; ++k, signs >>= 1U) {
      sketch[k] += (signs & 1U) != 0 ? value : -value;
    }
    sketch[sketch_size - 1] += value * value;
  }
}

// Estimates |after - before| / |after|. A field of zeros has no scale, and never counts as settled.
inline double relative_change(const Sketch& before, const Sketch& after) {
  if (after.back() == 0) return std::numeric_limits<double>::infinity();
  double squares = 0;
  for (int k = 0; k < sketch_size - 1; ++k)
    squares += (after[k] - before[k]) * (after[k] - before[k]);
  return std::sqrt(squares / (sketch_size - 1) / after.back());
}

}  // namespace kernos
