// The kernels that write a band of the matrix.
#include "kernos/pairs/kernels.hpp"

namespace kernos::pairs {
namespace {

// A thread keeps point j and meets `Height` rows, so that neighbouring threads write neighbouring
// entries. Rows that are 16 apart start alike within 32 bytes, and 64 apart within 128. In single
// precision a GPU takes such rows together, and shifts its threads so that each store fills whole
// sectors.
template <class Space,
          bool IsAligned =
              on_gpu&& Space::has_points_in_registers && sizeof(typename Space::Real) == 4,
          int Height = IsAligned ? 32 : 16, int Apart = IsAligned ? 16 : 1>
struct MatrixKernel {
  using Real = typename Space::Real;
  static constexpr int alignment = Apart > 1 ? Apart / 2 : 1;
  Space space;
  Strips strips;
  Real* band;

  MatrixKernel(const Space& points, const PairSet& pairs, Band rows, Real* entries)
      : space(points), strips(pairs, rows, Height * Apart), band(entries) {}

  Extents extents() const {
    return {strips.columns(strips.first_row) + alignment - 1, Apart * strips.count, 1};
  }

  struct Row {
    int top;
    int shift;
    std::int64_t start;
    int interior_begin, interior_end;
  };

  KERNOS_INLINE Row row(int index, int /*unused*/) const {
    const int top = strips.top_row(index / Apart) + index % Apart;
    const std::int64_t start = strips.size({strips.first_row, top});
    const auto shift = static_cast<int>(start & (alignment - 1));
    const bool is_whole = top + (Height - 1) * Apart < strips.end_row;
    return {top, shift, start - shift, shift + strips.slope * (Height - 1) * Apart,
            is_whole ? shift + strips.columns(top) : 0};
  }

  // From a column's entry in row i to that in row i + Apart.
  KERNOS_INLINE std::int64_t step_from(int i) const {
    return std::int64_t{Apart} * strips.columns(i) - strips.slope * (Apart * (Apart + 1) / 2);
  }

  template <class Where>
  KERNOS_INLINE void update(const Row& in, int x, Where /*where*/) const {
    if (!Where::value && (x < in.shift || x - in.shift >= strips.columns(in.top))) return;
    const int j = strips.column_of(in.top) + x - in.shift;
    const auto point = space.load(j);
    Real* entry = band + in.start + x;
    if (Where::value || (in.interior_begin <= x && x < in.interior_end)) {
      std::array<Real, Height> distances{};
      if constexpr (Space::has_points_in_registers) {
        const Space from_top = space.from(in.top);
        unroll<Height>(
            [&](auto k) { distances[k] = space.distance(from_top.load(k * Apart), point); });
      } else {
        distances = space.template distances<Height>(point, in.top);
      }
      std::int64_t step = step_from(in.top);
      unroll<Height>([&](auto k) {
        *entry = distances[k];
        entry += step;
        step -= strips.slope * Apart * Apart;
      });
    } else {
      for (int i = in.top; i < strips.bottom_of(in.top) && strips.column_of(i) <= j; i += Apart) {
        *entry = space.distance(space.load(i), point);
        entry += step_from(i);
      }
    }
  }
};

// In many dimensions a GPU would wait for its loads. So a thread sums a tile of pairs in its
// registers: `Height` rows, and `Width` columns that lie a warp apart.
template <class Real, int Height = 8, int Width = 4>  // timed on an H100
struct TileKernel {
  static constexpr int warp = 32;
  General<Real> space;
  Strips strips;
  Real* band;

  // Tiles begin at multiples of their height.
  Box tiles() const {
    return {{0, strips.first_row / Height, 0},
            {divide_up(strips.columns(strips.first_row), warp * Width) * warp,
             divide_up(strips.end_row, Height), 1}};
  }

  KERNOS_INLINE int row(int index, int /*unused*/) const { return index * Height; }

  KERNOS_INLINE void update(int top, int x, Anywhere /*where*/) const {
    const int left = strips.column_of(strips.first_row) + x / warp * warp * Width + x % warp;
    if (left + (Width - 1) * warp < strips.column_of(top)) return;
    std::array<int, Width> columns{};
    unroll<Width>([&](auto n) { columns[n] = std::min(left + n * warp, strips.points - 1); });
    const auto distances = space.template norms<Height, false, Width>(columns, top);
    std::int64_t entry = strips.size({strips.first_row, top}) + left - strips.column_of(top);
    unroll<Height>([&](auto k) {
      const int i = top + k;
      unroll<Width>([&](auto n) {
        const int j = left + n * warp;
        if (strips.first_row <= i && i < strips.end_row && strips.column_of(i) <= j &&
            j < strips.points)
          band[entry + n * warp] = distances[n * Height + k];
      });
      entry += strips.columns(i + 1);
    });
  }
};

// Where the points stay in memory, a CPU sums over the axes for a run of columns at once, and keeps
// that run in its cache for a strip of rows.
template <class Space>
void fill_by_runs(const Space& space, const Strips& strips, typename Space::Real* band) {
  // Runs begin at multiples of their length, so that no load straddles two cache lines.
  const auto run_of = [&](int row) { return strips.column_of(row) / longest_run; };
  const Box runs{{run_of(strips.first_row), 0, 0},
                 {divide_up(strips.points, longest_run), strips.count, 1}};
  for_each_cell("kernos::pairs::matrix", runs, [&](const Index3& run) {
    const int top = strips.top_row(static_cast<int>(run[1]));
    const int first = static_cast<int>(run[0]) * longest_run;
    for (int i = top; i < strips.bottom_of(top) && run_of(i) <= run[0]; ++i) {
      const auto distances = space.template distances<longest_run>(i, first);
      const int begin = std::max(strips.column_of(i) - first, 0);
      const int count = std::min(strips.points - first, longest_run) - begin;
      auto* const entries =
          band + strips.size({strips.first_row, i}) + (first + begin - strips.column_of(i));
      // The processor does not foresee so many rows' next entries.
      for (int k = 0; k < longest_run; k += values_per_line<typename Space::Real>)
        prefetch(entries + longest_run + k);
      // A copy of a known size needs no call.
      count == longest_run ? std::copy_n(distances.data(), longest_run, entries)
                           : std::copy_n(distances.data() + begin, count, entries);
    }
  });
}

}  // namespace

template <class Real>
void fill_matrix(const DevicePoints<Real>& points, const PairSet& pairs, Band rows, Real* band) {
  with_space(points, [&]<class Space>(const Space& space) {
    if constexpr (on_gpu && !Space::has_points_in_registers) {
      const TileKernel<Real> kernel{space, {pairs, rows, 1}, band};
      if (space.is_plain())
        return sweep_part("kernos::pairs::matrix", kernel.tiles(), kernel, {128, kernel.warp});
    }
    if constexpr (on_gpu || Space::has_points_in_registers) {
      const MatrixKernel<Space> kernel(space, pairs, rows, band);
      sweep("kernos::pairs::matrix", kernel.extents(), kernel,
            kernel.alignment > 1 ? GpuTile{128, 128} : GpuTile{});
    } else {
      fill_by_runs(space, {pairs, rows, 16}, band);
    }
  });
}

template void fill_matrix(const DevicePoints<float>&, const PairSet&, Band, float*);
template void fill_matrix(const DevicePoints<double>&, const PairSet&, Band, double*);

}  // namespace kernos::pairs
