// What a step of stored moments works with. It reads one copy of them and writes the other. A team
// or a thread takes a tile of the xy plane through some planes along z.
#pragma once

#include "kernos/lbm/moments/borders.hpp"

namespace kernos::lbm {

template <class Real>
struct MomentStep {
  Layout layout;
  MomentRule<Real> rule;
  MomentArrays<Real> from;
  MomentArrays<Real> to;
  BorderSums<Real> borders;
  std::array<AbsorbingLayer<Real>, face_count> layers;
  int layer_count;

  // Whether cells are stored at that index, which may lie past the box.
  KERNOS_INLINE bool exists(int axis, int index) const {
    const Axis& along = layout.axes[axis];
    if (index < 0) return along.low_face == 0;
    return index < along.cells || (index == along.cells && along.high_face == 0);
  }

  // Their offset from those at 0.
  KERNOS_INLINE Offset offset(int axis, int index) const {
    const Axis& along = layout.axes[axis];
    const auto stride = static_cast<Offset>(along.stride);
    if (index < 0) return static_cast<Offset>(along.from_first);
    return index < along.cells ? index * stride
                               : (index - 1) * stride + static_cast<Offset>(along.from_last);
  }

  // An entry of the arrays' padding, which stays zero.
  KERNOS_INLINE Offset nowhere() const { return static_cast<Offset>(layout.size); }
};

// First this, on every rank. `share` trades what the faces have been sent.
template <class Real>
void sum_borders(const Borders<Real>& borders, const std::function<void()>& share);

// Then this, for boxes of local indices that cover the rank's own.
template <class Real>
void step_part(const MomentStep<Real>& step, const Box& part);

// A box of local indices, cut into tiles.
struct Tiles {
  Extents low, high;
  Extents shape{};
  Extents counts{};

  // Each tile reads two planes more than it writes, and the tiles run in waves of `at_once`. The
  // depth is the one that makes the waves shortest.
  Tiles(const Box& box, int width, int height, int most_depth, int at_once)
      : low(extents_of({{}, box.low})), high(extents_of({{}, box.high})) {
    const Extents cells = extents_of(box);
    const std::int64_t in_plane =
        std::int64_t{divide_up(cells[0], width)} * divide_up(cells[1], height);
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (int depth = std::min(most_depth, cells[2]); depth > 0; --depth) {
      const std::int64_t waves =
          divide_up<std::int64_t>(in_plane * divide_up(cells[2], depth), at_once);
      if (waves * (depth + 2) >= least) continue;
      least = waves * (depth + 2);
      shape = {width, height, depth};
    }
    for (int axis = 0; axis < 3; ++axis) counts[axis] = divide_up(cells[axis], shape[axis]);
  }

  KERNOS_INLINE int begin(int axis, int tile) const { return low[axis] + tile * shape[axis]; }
  KERNOS_INLINE int end(int axis, int tile) const {
    return std::min(begin(axis, tile + 1), high[axis]);
  }
};

}  // namespace kernos::lbm
