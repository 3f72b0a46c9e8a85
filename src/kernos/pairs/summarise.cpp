// The kernels that gather statistics without storing a distance.
#include "kernos/device/reduce.hpp"
#include "kernos/pairs/kernels.hpp"

namespace kernos::pairs {
namespace {

constexpr int tile_height = 64;

// Works on tiles of a strip. No sum in the points' precision is longer than a tile is high, and
// the tiles add up in double, so the error does not grow with the number of pairs.
template <class Space>
struct SummaryKernel {
  using Real = typename Space::Real;
  static constexpr int width = on_gpu ? 4 : longest_run;
  using Lanes = std::array<Real, width>;

  Space space;
  Strips strips;

  KERNOS_INLINE void operator()(const Index3& tile, Statistics& total) const {
    const int top = strips.top_row(static_cast<int>(tile[1]));
    const int skipped = static_cast<int>(tile[0]) * width;
    if (skipped >= strips.columns(top)) return;
    const int left = strips.column_of(top) + skipped;
    if (strips.column_of(strips.bottom_of(top) - 1) <= left && left + width <= strips.points) {
      add_tile<true>(top, left, total);
    } else {
      add_tile<false>(top, left, total);
    }
  }

  template <bool IsFull>
  KERNOS_INLINE void add_tile(int top, int left, Statistics& total) const {
    constexpr Real unlimited = std::numeric_limits<Real>::infinity();
    Lanes sum{};
    Lanes min{};
    Lanes max{};
    for (int k = 0; k < width; ++k) {
      min[k] = unlimited;
      max[k] = -unlimited;
    }
    const auto run = space.template load_run<width>(left);
    for (int i = top; i < strips.bottom_of(top); ++i) {
      const Lanes distances = space.template distances<width>(space.load(i), run);
      KERNOS_VECTORISE
      for (int k = 0; k < width; ++k) {
        const bool counts = IsFull || (left + k >= strips.column_of(i) && left + k < strips.points);
        sum[k] += counts ? distances[k] : 0;
        min[k] = counts && distances[k] < min[k] ? distances[k] : min[k];
        max[k] = counts && distances[k] > max[k] ? distances[k] : max[k];
      }
    }
    double tile_sum = 0;
    for (int k = 0; k < width; ++k) {
      tile_sum += static_cast<double>(sum[k]);
      min[0] = std::min(min[0], min[k]);
      max[0] = std::max(max[0], max[k]);
    }
    total.join({tile_sum, {static_cast<double>(min[0]), top}, {static_cast<double>(max[0]), top}});
  }
};

// Pair by pair, since each may be left out.
template <class Space>
Statistics summarise_remaining(const Space& space, const PairSet& pairs,
                               const ExclusionView& exclusions, Band band) {
  const Box rows{{pairs.column_of(static_cast<int>(band.first)), band.first, 0},
                 {pairs.points, band.last, 1}};
  return reduce_cells<Statistics>(
      "kernos::pairs::summary_of_remaining", rows,
      KOKKOS_LAMBDA(const Index3& pair, Statistics& total) {
        const auto i = static_cast<int>(pair[1]);
        const auto j = static_cast<int>(pair[0]);
        if (j < pairs.column_of(i) || exclusions.excludes(i, j)) return;
        const auto distance = static_cast<double>(space.distance(space.load(i), space.load(j)));
        total.join({distance, {distance, i}, {distance, i}});
      });
}

template <class Space>
Pair locate_in(const Space& space, const PairSet& pairs, const ExclusionView& exclusions,
               const Extreme& extreme) {
  const Box rows{{pairs.column_of(extreme.row), extreme.row, 0},
                 {pairs.points, std::min(extreme.row + tile_height, pairs.rows), 1}};
  const auto found = reduce_cells<Reduction<1>>(
      "kernos::pairs::locate", rows, KOKKOS_LAMBDA(const Index3& pair, Reduction<1>& partial) {
        const auto i = static_cast<int>(pair[1]);
        const auto j = static_cast<int>(pair[0]);
        const auto distance = static_cast<double>(space.distance(space.load(i), space.load(j)));
        if (j >= pairs.column_of(i) && distance == extreme.distance && !exclusions.excludes(i, j))
          partial.raise(0, -static_cast<double>(rows.offset_of(pair)));
      });
  const Index3 pair = rows.cell_at(static_cast<std::int64_t>(-found.maximum[0]));
  return {pair[1], pair[0] - pairs.column_base()};
}

}  // namespace

template <class Real>
Statistics summarise(const DevicePoints<Real>& points, Band rows) {
  return with_space(points, [&]<class Space>(const Space& space) {
    if (points.exclusions.groups != nullptr)
      return summarise_remaining(space, points.pairs, points.exclusions, rows);
    using Kernel = SummaryKernel<Space>;
    const Strips strips(points.pairs, rows, tile_height);
    const Box tiles{{},
                    {divide_up(strips.columns(strips.first_row), Kernel::width), strips.count, 1}};
    return reduce_cells<Statistics>("kernos::pairs::summary", tiles, Kernel{space, strips});
  });
}

template <class Real>
Pair locate(const DevicePoints<Real>& points, const Extreme& extreme) {
  return with_space(points, [&](const auto& space) {
    return locate_in(space, points.pairs, points.exclusions, extreme);
  });
}

template Statistics summarise(const DevicePoints<float>&, Band);
template Statistics summarise(const DevicePoints<double>&, Band);
template Pair locate(const DevicePoints<float>&, const Extreme&);
template Pair locate(const DevicePoints<double>&, const Extreme&);

}  // namespace kernos::pairs
