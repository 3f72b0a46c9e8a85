// The kernel that writes a band of the matrix.
#include "kernos/pairs/kernels.hpp"

namespace kernos::pairs {
namespace {

// A thread keeps point j and meets the points of one strip's rows, so that neighbouring threads
// write neighbouring entries.
template <class Space>
struct MatrixKernel {
  using Real = typename Space::Real;
  static constexpr int height = 16;

  Space space;
  Strips strips;
  Real* band;

  struct Row {
    int top;
    std::int64_t start;
    int interior_begin, interior_end;
  };

  KERNOS_INLINE Row row(int strip, int /*unused*/) const {
    const int top = strips.top_row(strip);
    return {top, strips.size({strips.first_row, top}), strips.slope * (height - 1),
            top + height <= strips.end_row ? strips.columns(top) : 0};
  }

  template <class Where>
  KERNOS_INLINE void update(const Row& in, int x, Where /*where*/) const {
    if (!Where::value && x >= strips.columns(in.top)) return;
    const int j = strips.column_of(in.top) + x;
    const auto point = space.load(j);
    Real* entry = band + in.start + x;

    if (Where::value || (in.interior_begin <= x && x < in.interior_end)) {
      std::array<Real, height> distances{};
      if constexpr (Space::has_points_in_registers) {
        unroll<height>(
            [&](auto k) { distances[k] = space.distance(space.load(in.top + k), point); });
      } else {
        distances = space.template distances<height>(point, in.top);
      }
      unroll<height>([&](auto k) {
        *entry = distances[k];
        entry += strips.columns(in.top + k + 1);
      });
    } else {
      for (int i = in.top; i < strips.bottom_of(in.top) && strips.column_of(i) <= j; ++i) {
        *entry = space.distance(space.load(i), point);
        entry += strips.columns(i + 1);
      }
    }
  }
};

}  // namespace

template <class Real>
void fill_matrix(const DevicePoints<Real>& points, const PairSet& pairs, Band rows, Real* band) {
  with_space(points, [&]<class Space>(const Space& space) {
    const Strips strips(pairs, rows, MatrixKernel<Space>::height);
    sweep("kernos::pairs::matrix", {strips.columns(strips.first_row), strips.count, 1},
          MatrixKernel<Space>{space, strips, band}, GpuTile{128, 128});
  });
}

template void fill_matrix(const DevicePoints<float>&, const PairSet&, Band, float*);
template void fill_matrix(const DevicePoints<double>&, const PairSet&, Band, double*);

}  // namespace kernos::pairs
