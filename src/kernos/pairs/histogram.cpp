// The histogram of all pairs in a band.
#include "kernos/pairs/binning.hpp"
#include "kernos/pairs/kernels.hpp"

namespace kernos::pairs {
namespace {

// A team takes a tile. A thread keeps a run of its columns and meets each of its rows.
template <class Space>
struct Tiles {
  static constexpr int run_length = on_gpu ? 32 / sizeof(typename Space::Real) : longest_run;
  static constexpr bool is_long = Space::has_points_in_registers;
  static constexpr int width = 1024;
  static constexpr int height = 256;

  Space space;
  Strips strips;
  int per_strip;

  KERNOS_INLINE bool is_empty(int tile) const {
    return tile % per_strip * width >= strips.columns(strips.top_row(tile / per_strip));
  }

  template <class Binner>
  KERNOS_INLINE void operator()(int tile, int thread, const Binner& binner) const {
    const int top = strips.top_row(tile / per_strip);
    const int bottom = strips.bottom_of(top);
    const int left = strips.column_of(top) + tile % per_strip * width;
    const int right = std::min(left + width, strips.points);
    for (int first = left + thread * run_length; first < right; first += team_size * run_length) {
      const auto run = space.template load_run<run_length>(first);
      const auto add_row = [&](int i, const auto& counts) {
        binner.add(space.template distances<run_length>(space.load(i), run), i, first, counts);
      };
      int i = top;
      if (first + run_length <= right) {
        const int whole_rows_end = strips.slope == 0 ? bottom : std::min(bottom, first);
        for (; i < whole_rows_end; ++i) add_row(i, [](int /*k*/) { return true; });
      }
      for (; i < bottom && strips.column_of(i) < first + run_length; ++i)
        add_row(i, [&](int k) { return first + k >= strips.column_of(i) && first + k < right; });
    }
  }
};

}  // namespace

template <class Real>
Counts count_all_pairs(const DevicePoints<Real>& points, const Bins& bins, Band rows) {
  const auto count = [&]<class Space>(const Space& space) {
    const Strips strips(points.pairs, rows, Tiles<Space>::height);
    const int per_strip =
        divide_up(std::max(strips.columns(strips.first_row), 0), Tiles<Space>::width);
    return count_in_teams<Real>("kernos::pairs::histogram", bins, points.species.data(),
                                std::int64_t{per_strip} * strips.count,
                                Tiles<Space>{space, strips, per_strip});
  };
  return with_space(points, count, bins.high);
}

template Counts count_all_pairs(const DevicePoints<float>&, const Bins&, Band);
template Counts count_all_pairs(const DevicePoints<double>&, const Bins&, Band);

}  // namespace kernos::pairs
