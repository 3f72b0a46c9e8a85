// Reductions on the device, in double precision whatever the field's. They are made of plain
// loops: Kokkos 3's own rely on warps running in step, which racecheck reports, and on a CPU
// their rounding would depend on the number of threads.
#pragma once

#include <limits>

#include "kernos/device/array.hpp"
#include "kernos/device/loops.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos {

// Several sums and maxima, gathered in one pass.
template <int Sums, int Maxima = 1>
struct Reduction {
  std::array<double, Sums> sum{};
  std::array<double, Maxima> maximum{};

  KERNOS_INLINE Reduction() {
    for (double& value : maximum) value = -std::numeric_limits<double>::infinity();
  }

  KERNOS_INLINE void raise(int index, double value) {
    maximum[index] = value > maximum[index] ? value : maximum[index];
  }

  KERNOS_INLINE void join(const Reduction& part) {
    for (int i = 0; i < Sums; ++i) sum[i] += part.sum[i];
    for (int i = 0; i < Maxima; ++i) raise(i, part.maximum[i]);
  }

  Reduction over_ranks() const {
    Reduction all = *this;
    ranks::sum(all.sum);
    ranks::maximum(all.maximum);
    return all;
  }
};

namespace detail {

inline constexpr std::int64_t reduction_scratch_bytes = on_gpu ? 4 << 20 : 1 << 16;

inline constexpr std::int64_t most_parts_for_host = on_gpu ? 128 : reduction_scratch_bytes;

template <class Space>
void* reduction_scratch() {
  // A plain pointer, because Kokkos may be finalised after static objects have gone.
  static void* const scratch = [] {
    void* const memory =
        Kokkos::kokkos_malloc<Space>("kernos::reductions", reduction_scratch_bytes);
    Kokkos::push_finalize_hook([memory] { Kokkos::kokkos_free<Space>(memory); });
    return memory;
  }();
  return scratch;
}

// A GPU writes the last few to the host itself, to spare a copy. NOLINTBEGIN(*-expression)
template <class Result>
Result* room_for_parts(std::int64_t count) {
  return static_cast<Result*>(count > most_parts_for_host
                                  ? reduction_scratch<Device::memory_space>()
                                  : reduction_scratch<StagingSpace>());
}  // NOLINTEND(*-expression): on a CPU the two spaces are one

// Joins the partial results on the device until few enough are left for the host.
template <class Result>
Result join_all(std::int64_t count) {
  while (count > most_parts_for_host) {
    const std::int64_t kept = divide_up<std::int64_t>(count, 32);
    const Result* const parts = room_for_parts<Result>(count);
    auto* const joined = room_for_parts<Result>(kept);
    for_each_index(
        "kernos::join_partials", kept, KOKKOS_LAMBDA(std::int64_t k) {
          Result total = parts[k];
          for (std::int64_t other = k + kept; other < count; other += kept)
            total.join(parts[other]);
          joined[k] = total;
        });
    count = kept;
  }
  wait_for_device();
  Result total;
  for (const Result& part : std::span(room_for_parts<Result>(count), count)) total.join(part);
  return total;
}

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
    for (std::int64_t x = begin + index % lanes; x < end; x += lanes) body(Index3{x, y, z}, result);
  }
};

}  // namespace detail

// Calls body(index, partial) for the entries of a list.
template <class Result, class Body>
Result reduce_indices(const std::string& label, std::int64_t count, const Body& body) {
  if (count == 0) return {};
  constexpr std::int64_t room =
      detail::reduction_scratch_bytes / std::int64_t{sizeof(Result)} / 32 * 32;
  const std::int64_t part_count = std::min(count, room);
  auto* const parts = detail::room_for_parts<Result>(part_count);
  // Neighbouring GPU threads take neighbouring entries, and a CPU thread a run of them.
  const std::int64_t stride = on_gpu ? part_count : 1;
  for_each_index(
      label, part_count, KOKKOS_LAMBDA(std::int64_t part) {
        const std::int64_t end = on_gpu ? count : count * (part + 1) / part_count;
        Result partial;
        for (std::int64_t k = on_gpu ? part : count * part / part_count; k < end; k += stride)
          body(k, partial);
        parts[part] = partial;
      });
  return detail::join_all<Result>(part_count);
}

// Calls body(cell, partial) with the global index of every cell of a box.
template <class Result, class Body>
Result reduce_cells(const std::string& label, const Box& box, const Body& body) {
  using Runs = detail::CellRuns<Result, Body>;
  const std::int64_t runs_per_row = divide_up(box.extent(0), Runs::length);
  return reduce_indices<Result>(label, Runs::lanes * runs_per_row * box.extent(1) * box.extent(2),
                                Runs{body, box, runs_per_row});
}

}  // namespace kernos
