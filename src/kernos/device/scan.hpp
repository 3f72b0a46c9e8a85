// Prefix sums on the device. Made of plain loops, for the reasons in reduce.hpp.
#pragma once

#include "kernos/device/array.hpp"
#include "kernos/device/loops.hpp"

namespace kernos {

namespace detail {

inline constexpr std::int64_t scan_run = on_gpu ? 32 : 4096;

// `sums` has room for this level's runs and those of all above it.
template <class Count>
Count scan_level(Count* counts, std::int64_t size, Count* sums) {
  const std::int64_t runs = divide_up(size, scan_run);
  for_each_index(
      "kernos::scan_runs", runs, KOKKOS_LAMBDA(std::int64_t part) {
        Count sum = 0;
        for (std::int64_t k = part * scan_run; k < std::min(size, (part + 1) * scan_run); ++k) {
          const Count count = counts[k];
          counts[k] = sum;
          sum += count;
        }
        sums[part] = sum;
      });
  Count total = 0;
  if (runs == 1) {
    copy_to_host(sums, sizeof(Count), &total);
    return total;
  }
  total = scan_level(sums, runs, sums + runs);
  for_each_index(
      "kernos::scan_offsets", size,
      KOKKOS_LAMBDA(std::int64_t k) { counts[k] += sums[k / scan_run]; });
  return total;
}

}  // namespace detail

// Replaces each count by the sum of those before it, and returns the sum of all.
template <class Count>
Count exclusive_scan(const Array<Count>& counts) {
  const auto size = static_cast<std::int64_t>(counts.size());
  if (size == 0) return 0;
  // Each level has a last run that may be short.
  constexpr int most_levels = 16;
  const Array<Count> sums =
      allocate<Count>("kernos::scan_sums", size / (detail::scan_run - 1) + most_levels);
  return detail::scan_level(counts.data(), size, sums.data());
}

}  // namespace kernos
