// Prefix sums on the device. Made of plain loops, for the reasons in reduce.hpp.
#pragma once

#include "kernos/device/array.hpp"
#include "kernos/device/loops.hpp"

namespace kernos {

// Replaces each count by the sum of those before it, and returns the sum of all.
template <class Count>
Count exclusive_scan(const Array<Count>& counts) {
  constexpr std::int64_t run = on_gpu ? 32 : 4096;
  const auto size = static_cast<std::int64_t>(counts.size());
  if (size == 0) return 0;
  const Array<Count> sums = allocate<Count>("kernos::scan_sums", divide_up(size, run));
  const auto runs = static_cast<std::int64_t>(sums.size());
  for_each_index(
      "kernos::scan_runs", runs, KOKKOS_LAMBDA(std::int64_t part) {
        Count sum = 0;
        for (std::int64_t k = part * run; k < std::min(size, (part + 1) * run); ++k) {
          const Count count = counts(k);
          counts(k) = sum;
          sum += count;
        }
        sums(part) = sum;
      });
  Count total = 0;
  if (runs == 1) {
    copy_to_host(sums, 1, &total);
    return total;
  }
  total = exclusive_scan(sums);
  for_each_index(
      "kernos::scan_offsets", size, KOKKOS_LAMBDA(std::int64_t k) { counts(k) += sums(k / run); });
  return total;
}

}  // namespace kernos
