#include "kernos/pairs/exclusions.hpp"

#include <numeric>

namespace kernos::pairs {

Exclusions exclusions_of(std::vector<int> groups, const std::vector<std::array<int, 2>>& bonds) {
  std::vector<int> starts(groups.size() + 1);
  for (const std::array<int, 2>& bond : bonds) {
    for (const int end : bond) ++starts[end];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> bonded(starts.back());
  for (const auto& [a, b] : bonds) {
    bonded[--starts[a]] = b;
    bonded[--starts[b]] = a;
  }
  return {std::move(groups), std::move(starts), std::move(bonded)};
}

std::vector<int> excluded_by_row(const Exclusions& exclusions, const PairSet& pairs,
                                 bool both_ways) {
  std::vector<int> counts(pairs.rows);
  if (exclusions.is_empty()) return counts;
  std::vector<int> in_columns(std::ranges::max(exclusions.groups) + 1);
  for (int k = pairs.column_base(); k < pairs.points; ++k) ++in_columns[exclusions.groups[k]];
  for (int row = 0; row < pairs.rows; ++row) {
    int& left = in_columns[exclusions.groups[row]];
    // In one set a point is among its own group's.
    counts[row] = left - pairs.slope;
    if (!both_ways) left -= pairs.slope;
    for (const int other : exclusions.bonded_to(row))
      counts[row] += both_ways || other > row ? 1 : 0;
  }
  return counts;
}

std::int64_t count_excluded(const Exclusions& exclusions, const PairSet& pairs, Band rows) {
  if (exclusions.is_empty()) return 0;
  const std::vector<int> counts = excluded_by_row(exclusions, pairs);
  return std::accumulate(counts.begin() + rows.first, counts.begin() + rows.last, std::int64_t{0});
}

}  // namespace kernos::pairs
