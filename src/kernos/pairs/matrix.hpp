// The kernel that writes a band of the condensed matrix.
#pragma once

#include "kernos/core/loops.hpp"
#include "kernos/pairs/triangle.hpp"

namespace kernos::pairs {

// A thread keeps point j and meets the points of one strip's rows, so that neighbouring threads
// write neighbouring entries.
template <class Real, class PointView>
struct MatrixKernel {
  static constexpr int height = 16;

  PointView points;
  Strips strips;
  Real* band;

  struct Row {
    int top;
    std::int64_t start;
    int interior_begin, interior_end;
  };

  KERNOS_INLINE Row row(int strip, int /*unused*/) const {
    const int top = strips.top_row(strip);
    return {top, pair_count(strips.points, {strips.first_row, top}), height - 1,
            top + height <= strips.end_row ? strips.columns(top) : 0};
  }

  template <class Where>
  KERNOS_INLINE void update(const Row& in, int x, Where /*where*/) const {
    if (!Where::value && x >= strips.columns(in.top)) return;
    const int j = in.top + 1 + x;
    const auto point = points.load(j);
    Real* entry = band + in.start + x;

    if (Where::value || (in.interior_begin <= x && x < in.interior_end)) {
      std::array<Real, height> distances{};
      unroll<height>(
          [&](auto k) { distances[k] = points.distance(points.load(in.top + k), point); });
      unroll<height>([&](auto k) {
        *entry = distances[k];
        entry += strips.columns(in.top + k + 1);
      });
    } else {
      for (int i = in.top; i < in.top + height && i < j && i < strips.end_row; ++i) {
        *entry = points.distance(points.load(i), point);
        entry += strips.columns(i + 1);
      }
    }
  }
};

template <class Real, class PointView>
void fill_matrix(const PointView& points, std::int64_t count, Band rows, Real* band) {
  using Kernel = MatrixKernel<Real, PointView>;
  const Strips strips(count, rows, Kernel::height);
  sweep("kernos::pairs::matrix", {strips.columns(strips.first_row), strips.count, 1},
        Kernel{points, strips, band}, GpuTile{128, 128});
}

}  // namespace kernos::pairs
