// Reductions on the device, in double precision whatever the field's.
#pragma once

#include <limits>

#include "kernos/core/loops.hpp"

namespace kernos {

// Several sums and maxima, gathered in one pass.
template <int Sums, int Maxima = 1>
struct Tally {
  double sum[Sums];        // NOLINT(*-avoid-c-arrays): std::array cannot be joined as volatile
  double maximum[Maxima];  // NOLINT(*-avoid-c-arrays)

  KERNOS_INLINE void raise(int index, double value) {
    maximum[index] = value > maximum[index] ? value : maximum[index];
  }
};

namespace detail {

template <class Result, class Body>
struct Reduction {
  using value_type = Result;
  static constexpr int sums = std::extent_v<decltype(Result::sum)>;
  static constexpr int maxima = std::extent_v<decltype(Result::maximum)>;
  Body body;

  KERNOS_INLINE void operator()(std::int64_t index, Result& result) const { body(index, result); }

  KERNOS_INLINE void init(Result& result) const {
    for (int i = 0; i < sums; ++i) result.sum[i] = 0;
    for (int i = 0; i < maxima; ++i) result.maximum[i] = -std::numeric_limits<double>::infinity();
  }

  KERNOS_INLINE void join(KERNOS_JOIN_VOLATILE Result& result,
                          const KERNOS_JOIN_VOLATILE Result& part) const {
    for (int i = 0; i < sums; ++i) result.sum[i] = result.sum[i] + part.sum[i];
    for (int i = 0; i < maxima; ++i) {
      if (part.maximum[i] > result.maximum[i]) result.maximum[i] = part.maximum[i];
    }
  }
};

// A GPU's threads take a row's cells in turn; a CPU thread takes a run of them.
template <class Result, class Body>
struct CellRuns {
  static constexpr std::int64_t lanes = on_gpu ? 32 : 1;
  static constexpr std::int64_t length = on_gpu ? 256 : 4096;
  Body body;
  Box box;
  std::int64_t runs_per_row;

  KERNOS_INLINE void operator()(std::int64_t index, Result& result) const {
    const std::int64_t run = index / lanes;
    const std::int64_t row = run / runs_per_row;
    const std::int64_t begin = box.low[0] + run % runs_per_row * length;
    const std::int64_t end = std::min(box.high[0], begin + length);
    const std::int64_t y = box.low[1] + row % box.extent(1);
    const std::int64_t z = box.low[2] + row / box.extent(1);
    Result running = result;
    for (std::int64_t x = begin + index % lanes; x < end; x += lanes) {
      body(Index3{x, y, z}, running);
    }
    result = running;
  }
};

}  // namespace detail

// Calls body(index, tally) for the entries of a list.
template <class Result, class Body>
Result tally_indices(const std::string& label, std::int64_t count, const Body& body) {
  using Range = Kokkos::RangePolicy<Device, Kokkos::IndexType<std::int64_t>>;
  const detail::Reduction<Result, Body> reduction{body};
  Result result{};
  reduction.init(result);
  if (count > 0) {
    Kokkos::parallel_reduce(label, detail::lightweight(Range(0, count)), reduction, result);
  }
  return result;
}

// Calls body(cell, tally) with the global index of every cell of a box.
template <class Result, class Body>
Result tally_cells(const std::string& label, const Box& box, const Body& body) {
  using Runs = detail::CellRuns<Result, Body>;
  const std::int64_t runs_per_row = divide_up(box.extent(0), Runs::length);
  return tally_indices<Result>(label, Runs::lanes * runs_per_row * box.extent(1) * box.extent(2),
                               Runs{body, box, runs_per_row});
}

}  // namespace kernos
