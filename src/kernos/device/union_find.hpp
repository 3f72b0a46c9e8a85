// Union-find without locks, after Jaiganesh and Burtscher. A link only ever moves to a lower cell
// of the same part, so a stale read is harmless.
#pragma once

#include "kernos/core/portable.hpp"
#include "kernos/device/kokkos.hpp"

namespace kernos {

KERNOS_INLINE int root_of(volatile int* links, int cell) {
  for (int next = links[cell]; next != cell;) {
    const int after = links[next];
    if (after != next) links[cell] = after;
    cell = next;
    next = after;
  }
  return cell;
}

KERNOS_INLINE void unite(int* links, int a, int b) {
  a = root_of(links, a);
  b = root_of(links, b);
  while (a != b) {
    const int high = std::max(a, b);
    b = std::min(a, b);
    a = Kokkos::atomic_compare_exchange(&links[high], high, b);
    if (a == high) return;
  }
}

// For a kernel after the last unite(). It shortens no other link, which could undo a finished one.
KERNOS_INLINE void link_to_root(volatile int* links, std::int64_t cell) {
  int root = links[cell];
  while (links[root] != root) root = links[root];
  links[cell] = root;
}

}  // namespace kernos
