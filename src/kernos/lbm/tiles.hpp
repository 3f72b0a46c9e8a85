// The shares of a box for kernels that march through it, plane by plane.
#pragma once

#include <limits>

#include "kernos/device/loops.hpp"

namespace kernos::lbm {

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

// Calls body(begin, end) for each of a CPU's tiles.
template <class Body>
void for_each_cpu_tile(const std::string& label, const Box& box, int width, int height,
                       const Body& body) {
  const Tiles tiles(box, width, height, 128, Device().concurrency());
  detail::launch_cpu_tiles(label, {{}, {tiles.counts[0], tiles.counts[1], tiles.counts[2]}},
                           {1, 1, 1}, [&](int x, int y, int z) {
                             body(Extents{tiles.begin(0, x), tiles.begin(1, y), tiles.begin(2, z)},
                                  Extents{tiles.end(0, x), tiles.end(1, y), tiles.end(2, z)});
                           });
}

}  // namespace kernos::lbm
