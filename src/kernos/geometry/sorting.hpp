// Sorting the long lists of a mesh's edges and triangles.
#pragma once

#include <algorithm>
#include <span>

#include "kernos/ranks/host_threads.hpp"

namespace kernos::geometry {

// For entries that are ordered first by a `key` that is a hash. Its leading bits share them evenly
// among threads.
template <class Entry, class Order>
void sort_hashed(std::span<Entry> entries, const Order& order_of, unsigned bit = 63) {
  if (entries.size() < 1 << 16 || bit < 60) return void(std::ranges::sort(entries, {}, order_of));
  const auto is_low = [bit](const Entry& entry) { return (entry.key >> bit & 1U) == 0; };
  const auto low = std::partition(entries.begin(), entries.end(), is_low) - entries.begin();
  in_parallel(2, [&](std::int64_t half) {
    sort_hashed(half == 0 ? entries.first(low) : entries.subspan(low), order_of, bit - 1);
  });
}

}  // namespace kernos::geometry
