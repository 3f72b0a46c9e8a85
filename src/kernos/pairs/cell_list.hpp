// The points sorted by their cells' buckets, and the walk over a point's surroundings.
#pragma once

#include "kernos/pairs/cell_grid.hpp"
#include "kernos/pairs/device_points.hpp"

namespace kernos::pairs {

struct alignas(8) OwnCell {
  int bucket;
  std::uint8_t faces;                  // the periodic ones that the whole cell touches
  std::array<std::uint8_t, 3> inside;  // the point's place in its slice, in 256ths
};

// Points go by their places in the sorted order.
struct CellView {
  CellGrid grid;
  PairSet pairs;
  const int* starts;   // by bucket
  const int* numbers;  // that the points had before
  const OwnCell* own_cells;
  ExclusionView exclusions;

  // Whether the points that were numbered so make a pair, in either order.
  KERNOS_INLINE bool are_paired(int a, int b) const {
    return std::min(a, b) < pairs.rows && std::max(a, b) >= pairs.column_of(std::min(a, b));
  }

  KERNOS_INLINE int moved(int bucket, const OwnCell& own_cell, int axis, int step) const {
    if (step == 0) return bucket;
    const bool wraps = (own_cell.faces >> (2 * axis + (step > 0 ? 1 : 0)) & 1U) != 0;
    const int sum =
        bucket + step * (wraps ? grid.axes[axis].wrap : static_cast<int>(grid.axes[axis].stride));
    return sum < 0 ? sum + grid.buckets : (sum >= grid.buckets ? sum - grid.buckets : sum);
  }

  // Calls visit(begin, end) for the runs of candidates. With `once`, each pair comes up for only
  // one of its points.
  template <class Visit>
  KERNOS_INLINE void visit_candidates(int own, bool once, const Visit& visit) const {
    const OwnCell own_cell = own_cells[own];
    const auto reach = [&](int axis) { return grid.axes[axis].stride > 0 ? 1 : 0; };
    const auto squared_gap = [&](int axis, int step) {
      const int steps =
          step == 0 ? 0 : (step < 0 ? own_cell.inside[axis] : 255 - own_cell.inside[axis]);
      const float gap = static_cast<float>(steps) * (grid.axes[axis].width / 256);
      return gap * gap;
    };
    for (int z = once ? 0 : -reach(2); z <= reach(2); ++z) {
      for (int y = once && z == 0 ? 0 : -reach(1); y <= reach(1); ++y) {
        const float squared_chord = 1 - squared_gap(1, y) - squared_gap(2, z);
        if (squared_chord < 0) continue;
        visit_row(own_cell, moved(moved(own_cell.bucket, own_cell, 2, z), own_cell, 1, y),
                  grid.reach * std::sqrt(squared_chord), once && z == 0 && y == 0 ? own + 1 : -1,
                  visit);
      }
    }
  }

  // The slices within `reach` of the point, in the row of the bucket `middle`. With a place
  // `after`, only from there on.
  template <class Visit>
  KERNOS_INLINE void visit_row(const OwnCell& own_cell, int middle, float reach, int after,
                               const Visit& visit) const {
    const auto slice_at = [&](int steps, float offset) {
      const int slice = static_cast<int>(static_cast<float>(steps) / 256 + offset + 16) - 16;
      return std::clamp(slice, -grid.slices, grid.slices);
    };
    const int last = grid.reach > 0 ? slice_at(own_cell.inside[0] + 1, reach) : 0;
    // Where the period begins and ends, if that is near.
    const int own_slice = own_cell.bucket & (grid.slices - 1);
    const int low = (own_cell.faces & 1) != 0 ? -own_slice : -grid.slices;
    const int high = (own_cell.faces & 2) != 0 ? grid.slices - own_slice : grid.slices + 1;
    for (int x = after >= 0 ? 0 : slice_at(own_cell.inside[0], -reach); x <= last;) {
      const int laps = x < low ? -1 : (x >= high ? 1 : 0);
      int bucket = middle + x + laps * (grid.axes[0].wrap - 1);
      while (bucket < 0) bucket += grid.buckets;
      while (bucket >= grid.buckets) bucket -= grid.buckets;
      const int end = std::min(last + 1, x < low ? low : (x < high ? high : last + 1));
      const int count = std::min(end - x, grid.buckets - bucket);
      visit(after >= 0 && x == 0 ? after : starts[bucket], starts[bucket + count]);
      x += count;
    }
  }
};

template <class Real>
struct CellList {
  double range = 0;
  CellGrid grid;
  DevicePoints<Real> sorted;
  Array<int> starts, numbers, places;  // the last two undo each other
  Array<OwnCell> own_cells;

  // Of one of so many pieces. They end at buckets, since only those are the same on each rank and
  // after a restart.
  int start_of(std::int64_t piece, std::int64_t of) const {
    if (piece == 0 || piece == of) return piece == 0 ? 0 : sorted.count();
    const PairSet& pairs = sorted.pairs;
    if (grid.buckets == 1)
      return std::min(static_cast<int>(pairs.band_from(0, pairs.size() / of * piece).last),
                      pairs.rows);
    return to_host(
        Array<int>(starts.data() + grid.buckets / grid.slices * piece / of * grid.slices, 1))[0];
  }

  CellView view() const {
    return {grid, sorted.pairs, starts.data(), numbers.data(), own_cells.data(), sorted.exclusions};
  }
};

// Reuses the list's memory. The order within a bucket is left to chance, unless there is only one.
template <class Real>
void sort_into_cells(const Sample& sample, const DevicePoints<Real>& points, double range,
                     CellList<Real>& cells);

}  // namespace kernos::pairs
