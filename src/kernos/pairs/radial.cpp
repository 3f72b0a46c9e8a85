#include "kernos/pairs/radial.hpp"

#include <numbers>

namespace kernos::pairs {

Radial radial_of(std::span<const std::int64_t> slots, const Bins& bins,
                 const Population& population, int dimensions) {
  const double half = dimensions / 2.0;
  const auto ball = [&](int edge) {
    return std::pow(std::numbers::pi, half) / std::tgamma(half + 1) *
           std::pow(bins.edge(edge), dimensions);
  };
  Radial radial{{slots.begin() + 1, slots.end()}, {}, {}};
  std::int64_t within = slots[0];
  for (int bin = 0; bin < bins.count; ++bin) {
    within += radial.counts[bin];
    radial.rdf.push_back(static_cast<double>(radial.counts[bin]) /
                         (population.pair_density * (ball(bin + 1) - ball(bin))));
    radial.coordination.push_back(static_cast<double>(within) * (population.is_one_group ? 2 : 1) /
                                  population.centres);
  }
  return radial;
}

}  // namespace kernos::pairs
