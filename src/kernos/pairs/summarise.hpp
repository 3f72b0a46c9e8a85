// The kernel that gathers statistics without storing a distance.
#pragma once

#include "kernos/core/reduce.hpp"
#include "kernos/pairs/statistics.hpp"
#include "kernos/pairs/triangle.hpp"

namespace kernos::pairs {

// Works on tiles of a strip. No sum in the points' precision is longer than a tile is high, and
// the tiles add up in double, so the error does not grow with the number of pairs.
template <class Real, class PointView>
struct SummaryKernel {
  static constexpr int height = 64;
  static constexpr int width = on_gpu ? 4 : 32;
  using Result = Tally<1, 2>;

  PointView points;
  Strips strips;

  KERNOS_INLINE void operator()(const Index3& tile, Result& tally) const {
    const int top = strips.top_row(static_cast<int>(tile[1]));
    const int skipped = static_cast<int>(tile[0]) * width;
    if (skipped >= strips.columns(top)) return;
    const int bottom = std::min(top + height, strips.end_row);
    const int left = top + 1 + skipped;
    if (bottom <= left && left + width <= strips.points) {
      add_full_tile(top, bottom, left, tally);
      return;
    }
    for (int j = left; j < left + width && j < strips.points; ++j) {
      for (int i = top; i < bottom && i < j; ++i) {
        const Real distance = points.distance(points.load(i), points.load(j));
        add(distance, distance, distance, tally);
      }
    }
  }

  KERNOS_INLINE void add_full_tile(int top, int bottom, int left, Result& tally) const {
    std::array<Real, width> sum{};
    std::array<Real, width> min{};
    std::array<Real, width> max{};
    for (int k = 0; k < width; ++k) min[k] = std::numeric_limits<Real>::infinity();
    for (int i = top; i < bottom; ++i) {
      const auto point = points.load(i);
      KERNOS_VECTORISE
      for (int k = 0; k < width; ++k) {
        const Real distance = points.distance(point, points.load(left + k));
        sum[k] += distance;
        min[k] = distance < min[k] ? distance : min[k];
        max[k] = distance > max[k] ? distance : max[k];
      }
    }
    for (int k = 0; k < width; ++k) add(sum[k], min[k], max[k], tally);
  }

  KERNOS_INLINE static void add(Real sum, Real min, Real max, Result& tally) {
    tally.sum[0] += static_cast<double>(sum);
    tally.raise(0, -static_cast<double>(min));
    tally.raise(1, static_cast<double>(max));
  }
};

template <class Real, class PointView>
Statistics summarise(const PointView& points, std::int64_t count, Band rows) {
  using Kernel = SummaryKernel<Real, PointView>;
  const Strips strips(count, rows, Kernel::height);
  const Box tiles{{},
                  {divide_up(strips.columns(strips.first_row), Kernel::width), strips.count, 1}};
  const auto total =
      tally_cells<typename Kernel::Result>("kernos::pairs::summary", tiles, Kernel{points, strips});
  return {pair_count(count, rows), total.sum[0], -total.maximum[0], total.maximum[1]};
}

}  // namespace kernos::pairs
