// Parallel loops. They own the tiles and the vectorisation, so a kernel is written only once.
#pragma once

#include <algorithm>
#include <bit>
#include <string>

#include "kernos/device/launch.hpp"

#if defined(__CUDACC__)
#define KERNOS_VECTORISE
#elif defined(__clang__)
#define KERNOS_VECTORISE _Pragma("clang loop vectorize(assume_safety)")
#else
#define KERNOS_VECTORISE _Pragma("GCC ivdep")
#endif

namespace kernos {

constexpr Extents extents_of(const Box& box) {
  return {static_cast<int>(box.extent(0)), static_cast<int>(box.extent(1)),
          static_cast<int>(box.extent(2))};
}

// The threads of one GPU block, and how many of them lie along x at most.
struct GpuTile {
  int threads = 256;
  int width = 256;
};

// Tells a kernel's update() what it may assume of a cell.
struct Anywhere : std::false_type {};
struct Interior : std::true_type {};

inline constexpr int cache_line_bytes = 64;
template <class Value>
inline constexpr int values_per_line = cache_line_bytes / sizeof(Value);

// A CPU's vector loop over interior cells.
template <class Kernel>
KERNOS_INLINE void update_cells(const Kernel& kernel, const typename Kernel::Row& row, int begin,
                                int end) {
  KERNOS_VECTORISE
  for (int x = begin; x < end; ++x) kernel.update(row, x, Interior{});
}

namespace detail {

// A narrow grid passes the threads that it cannot use along x on to y and z.
inline Extents fit_tile(GpuTile tile, Extents extents) {
  const auto fit = [](int cells, int most) {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::clamp(cells, 1, most))));
  };
  const int x = fit(extents[0], tile.width);
  const int y = fit(extents[1], tile.threads / x);
  return {x, y, fit(extents[2], std::min(tile.threads / (x * y), 64))};
}

template <class Kernel>
struct OneCell {
  Kernel kernel;
  KERNOS_INLINE void operator()(int x, int y, int z) const {
#ifdef __CUDA_ARCH__
    // MDRange wraps this call in loops that run once. Hoisting out of them only wastes registers.
    asm volatile("" : "+r"(x), "+r"(y), "+r"(z));
#endif
    kernel.update(kernel.row(y, z), x, Anywhere{});
  }
};

// MDRange's own inner loop does not vectorise, so on a CPU it hands out pieces of rows.
template <class Kernel>
struct RowPiece {
  static constexpr int length = 8192;
  const Kernel& kernel;
  int row_begin, row_end;

  KERNOS_FLATTEN void operator()(int piece, int y, int z) const {
    const auto row = kernel.row(y, z);
    const int begin = row_begin + piece * length;
    const int end = begin + std::min(length, row_end - begin);
    if constexpr (requires { kernel.around(row, begin, end, [] {}); }) {
      kernel.around(row, begin, end, [&] { update_with_edges(row, begin, end); });
    } else if constexpr (requires { row.interior_begin; }) {
      update_with_edges(row, begin, end);
    } else {
      update_interior(row, begin, end);
    }
  }

  // No store can alias a local copy, so its members stay in registers. A kernel that holds views
  // is not copied, as the threads would fight over their counts of references.
  template <class Row>
  void update_interior(const Row& row, int begin, int end) const {
    using Local = std::conditional_t<std::is_trivially_copyable_v<Kernel>, Kernel, const Kernel&>;
    const Local local = kernel;
    update_cells(local, row, begin, end);
  }

  template <class Row>
  void update_with_edges(const Row& row, int begin, int end) const {
    const int interior_begin = std::clamp(row.interior_begin, begin, end);
    int interior_end = std::clamp(row.interior_end, interior_begin, end);
    if constexpr (requires { kernel.update_run(row, begin, end); }) {
      // The rim of a rank's box is too narrow to repay a vector.
      if (interior_end - interior_begin <= 2) interior_end = interior_begin;
      if (interior_begin < interior_end) kernel.update_run(row, interior_begin, interior_end);
    } else {
      update_interior(row, interior_begin, interior_end);
    }
    // The ends come last, when the vector loop has fetched their cache lines.
    for (int x = begin; x < interior_begin; ++x) update_edge(row, x);
    for (int x = interior_end; x < end; ++x) update_edge(row, x);
  }

  template <class Row>
  KERNOS_FLATTEN void update_edge(const Row row, int x) const {
    kernel.update(row, x, Anywhere{});
  }
};

template <class Body>
struct BoxKernel {
  struct Row {
    std::int64_t y, z;
  };
  Body body;
  Index3 low;

  KERNOS_INLINE Row row(int y, int z) const { return {low[1] + y, low[2] + z}; }
  template <class Where>
  KERNOS_INLINE void update(const Row& in, int x, Where /*where*/) const {
    body(Index3{low[0] + x, in.y, in.z});
  }
};

template <class Body>
struct ListShare {
  const Body& body;

  KERNOS_FLATTEN void operator()(std::int64_t begin, std::int64_t end) const {
    for (std::int64_t k = begin; k < end; ++k) body(k);
  }
};

}  // namespace detail

// Runs a tuned kernel on local indices. A kernel has
//   row(y, z)                    what the row's cells share; interior_begin and interior_end, if
//                                the cells outside that range need more care
//   update(row, x, where)        one cell; `where` may be Interior only inside that range
//   update_run(row, begin, end)  optional: a CPU's way through cells of that range
//   around(row, begin, end, do)  optional: calls do(), which updates those cells on a CPU
// No cell may write what another reads or writes. A CPU thread works through `rows_per_pass` rows
// of a plane before it moves on to the next plane, so that a stencil finds them in its cache.
template <class Kernel>
void sweep_part(const std::string& label, const Box& part, const Kernel& kernel, GpuTile tile = {},
                int rows_per_pass = 1) {
  if (part.size() == 0) return;
  const Extents extents = extents_of(part);
  if constexpr (on_gpu) {
    detail::launch_tiles(label, part, detail::fit_tile(tile, extents),
                         detail::OneCell<Kernel>{kernel});
  } else {
    using Piece = detail::RowPiece<Kernel>;
    Box pieces = part;
    pieces.low[0] = 0;
    pieces.high[0] = divide_up(extents[0], Piece::length);
    // Several tiles for each thread keep the shares even.
    const int wanted_tiles = 8 * Device().concurrency();
    const int planes = rows_per_pass > 1 ? std::clamp(extents[2] / wanted_tiles, 1, 64) : 1;
    const int rows = rows_per_pass > 1 ? rows_per_pass : 16;
    const int spare_rows = extents[1] / divide_up(wanted_tiles, divide_up(extents[2], planes));
    detail::launch_cpu_tiles(
        label, pieces, {1, std::clamp(spare_rows, 1, rows), planes},
        Piece{kernel, static_cast<int>(part.low[0]), static_cast<int>(part.high[0])});
  }
}

// The same from index 0.
template <class Kernel>
void sweep(const std::string& label, Extents extents, const Kernel& kernel, GpuTile tile = {},
           int rows_per_pass = 1) {
  sweep_part(label, {{}, {extents[0], extents[1], extents[2]}}, kernel, tile, rows_per_pass);
}

// Calls body(cell) with the global index of every cell of a box.
template <class Body>
void for_each_cell(const std::string& label, const Box& box, const Body& body) {
  sweep(label, extents_of(box), detail::BoxKernel<Body>{body, box.low});
}

// Calls body(index) for the entries of a list.
template <class Body>
void for_each_index(const std::string& label, std::int64_t count, const Body& body) {
  if (count == 0) return;
  if constexpr (on_gpu) {
    detail::launch_range(label, count, body);
  } else {
    detail::launch_cpu_shares(label, count, detail::ListShare<Body>{body});
  }
}

}  // namespace kernos
