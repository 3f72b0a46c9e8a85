// The points sorted by their cells' buckets, and the walk over a point's surroundings.
#pragma once

#include "kernos/pairs/cell_grid.hpp"
#include "kernos/pairs/device_points.hpp"

namespace kernos::pairs {

// A point's bucket, and the periodic faces that its cell touches.
struct OwnCell {
  int bucket;
  unsigned faces;
};

// Points go by their places in the sorted order.
struct CellView {
  CellGrid grid;
  PairSet pairs;
  const int* starts;   // by bucket
  const int* numbers;  // that the points had before
  const OwnCell* own_cells;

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
    for (int z = once ? 0 : -reach(2); z <= reach(2); ++z) {
      for (int y = once && z == 0 ? 0 : -reach(1); y <= reach(1); ++y) {
        const int middle = moved(moved(own_cell.bucket, own_cell, 2, z), own_cell, 1, y);
        const bool is_own_row = once && z == 0 && y == 0;
        for (int x = is_own_row ? 0 : -reach(0); x <= reach(0); ++x) {
          int bucket = moved(middle, own_cell, 0, x);
          const int begin = is_own_row && x == 0 ? own + 1 : starts[bucket];
          for (; x < reach(0) && moved(middle, own_cell, 0, x + 1) == bucket + 1; ++x) ++bucket;
          visit(begin, starts[bucket + 1]);
        }
      }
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

  CellView view() const {
    return {grid, sorted.pairs, starts.data(), numbers.data(), own_cells.data()};
  }
};

// Reuses the list's memory. The order within a bucket is left to chance.
template <class Real>
void sort_into_cells(const Sample& sample, const DevicePoints<Real>& points, double range,
                     CellList<Real>& cells);

}  // namespace kernos::pairs
