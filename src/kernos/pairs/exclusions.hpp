// The pairs of a sample that do not count, such as those within a molecule.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernos/core/portable.hpp"
#include "kernos/pairs/triangle.hpp"

namespace kernos::pairs {

// On the host or the device.
struct ExclusionView {
  const int* groups = nullptr;  // null if all pairs count
  const int* bond_starts = nullptr;
  const int* bonded = nullptr;

  KERNOS_INLINE bool excludes(int a, int b) const {
    if (groups == nullptr) return false;
    for (int k = bond_starts[a]; k < bond_starts[a + 1]; ++k) {
      if (bonded[k] == b) return true;
    }
    return groups[a] == groups[b];
  }
};

// Points of one group make no pair, and nor do bonded ones, which are of different groups.
struct Exclusions {
  std::vector<int> groups{};       // of each point, from 0; empty if all pairs count
  std::vector<int> bond_starts{};  // where each point's part of `bonded` begins, and the end
  std::vector<int> bonded{};       // both ways round, and only those that would make a pair

  bool is_empty() const { return groups.empty(); }
  std::span<const int> bonded_to(int point) const {
    return {bonded.data() + bond_starts[point], bonded.data() + bond_starts[point + 1]};
  }
};

// Each bond is given once.
Exclusions exclusions_of(std::vector<int> groups,
                         const std::vector<std::array<int, 2>>& bonds = {});

// For each row, how many of its pairs are left out. With `both_ways`, also of those that it has in
// other rows.
std::vector<int> excluded_by_row(const Exclusions& exclusions, const PairSet& pairs,
                                 bool both_ways = false);
std::int64_t count_excluded(const Exclusions& exclusions, const PairSet& pairs, Band rows);

}  // namespace kernos::pairs
