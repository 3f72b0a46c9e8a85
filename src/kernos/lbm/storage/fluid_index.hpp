// Numbers the fluid cells in the order of the dense layout, in a quarter of a byte for each cell.
#pragma once

#include "kernos/core/layout.hpp"
#include "kernos/device/fast_math.hpp"
#include "kernos/device/scan.hpp"
#include "kernos/geometry/label_view.hpp"

namespace kernos::lbm {

// For 32 offsets of the dense layout.
struct FluidWord {
  std::uint32_t fluid;   // as bits
  std::uint32_t before;  // the fluid cells in earlier words
};

struct FluidIndex {
  const FluidWord* words = nullptr;

  KERNOS_INLINE bool holds(std::int64_t offset) const {
    return (words[offset / 32].fluid >> offset % 32 & 1U) != 0;
  }
  KERNOS_INLINE std::uint32_t number(std::int64_t offset) const {
    const FluidWord word = words[offset / 32];
    return word.before + bits_below(word.fluid, static_cast<int>(offset % 32));
  }
};

// The labels are in the device's memory.
Array<FluidWord> mark_fluid(const Layout& layout, const geometry::LabelView& labels);

// Completes words whose bits are marked, and returns the count of their cells.
std::int64_t number_fluid(const Array<FluidWord>& words);

// Sets in each entry's `Before` the sum of count_of(entry) over those before it. Returns the total.
template <class Entry, std::uint32_t Entry::*Before, class CountOf>
std::int64_t number_entries(const Array<Entry>& entries, const CountOf& count_of) {
  const Array<std::int64_t> sums = allocate<std::int64_t>("kernos::lbm::sums", std::ssize(entries));
  for_each_index(
      "kernos::lbm::count_entries", std::ssize(entries),
      KOKKOS_LAMBDA(std::int64_t k) { sums(k) = count_of(entries(k)); });
  const std::int64_t total = exclusive_scan(sums);
  for_each_index(
      "kernos::lbm::number_entries", std::ssize(entries),
      KOKKOS_LAMBDA(std::int64_t k) { entries(k).*Before = static_cast<std::uint32_t>(sums(k)); });
  wait_for_device();
  return total;
}

}  // namespace kernos::lbm
