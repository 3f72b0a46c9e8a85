#include "kernos/pairs/radial.hpp"

#include <numbers>
#include <numeric>

namespace kernos::pairs {

Radial radial_of(std::span<const double> slots, std::span<const double> edges,
                 const Population& population, int dimensions) {
  const double half = dimensions / 2.0;
  const auto ball = [&](std::size_t edge) {
    return std::pow(std::numbers::pi, half) / std::tgamma(half + 1) *
           std::pow(edges[edge], dimensions);
  };
  Radial radial;
  double within = slots[0];
  for (std::size_t slot = 1; slot < slots.size(); ++slot) {
    within += slots[slot];
    radial.rdf.push_back(slots[slot] / (population.pair_density * (ball(slot) - ball(slot - 1))));
    radial.coordination.push_back(within * (population.is_one_group ? 2 : 1) / population.centres);
  }
  return radial;
}

std::vector<double> pair_weights(const Sample& sample, const std::vector<int>& classes,
                                 int class_count) {
  const auto count = static_cast<int>(classes.size());
  const auto weight = [&](int point) { return sample.weights.empty() ? 1 : sample.weights[point]; };
  const Exclusions& exclusions = sample.exclusions;
  std::vector<int> order(exclusions.groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int point) { return exclusions.groups[point]; });

  // Each point pairs with all those of the groups before its own.
  std::vector<double> sums(Bins::histogram_of(class_count, 0));
  std::vector<double> before(class_count);
  for (int k = 0, group_start = 0; k < count; ++k) {
    const int point = order.empty() ? k : order[k];
    for (; group_start < k &&
           (order.empty() || exclusions.groups[order[group_start]] != exclusions.groups[point]);
         ++group_start) {
      const int earlier = order.empty() ? group_start : order[group_start];
      before[classes[earlier]] += weight(earlier);
    }
    for (int other = 0; other < class_count; ++other)
      sums[Bins::histogram_of(classes[point], other)] += weight(point) * before[other];
  }
  for (const int point : order) {
    for (const int other : exclusions.bonded_to(point)) {
      if (other > point)
        sums[Bins::histogram_of(classes[point], classes[other])] -= weight(point) * weight(other);
    }
  }
  return sums;
}

}  // namespace kernos::pairs
