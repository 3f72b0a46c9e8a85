// From counts of pairs to g(r) and running coordination numbers.
#pragma once

#include <span>

#include "kernos/pairs/solver.hpp"

namespace kernos::pairs {

// Sums over the frames, for pairs from one group of points to another or to itself.
struct Population {
  double centres = 0;       // the points of the first group
  double pair_density = 0;  // the pairs over the volume
  bool is_one_group = false;

  void add_frame(double first, double second, double volume) {
    centres += first;
    pair_density += (is_one_group ? first * (first - 1) / 2 : first * second) / volume;
  }
};

// NaN where the groups have no points to say.
struct Radial {
  Counts counts;
  std::vector<double> rdf;
  std::vector<double> coordination;  // around a point of the first group, up to each bin's end
};

// `slots` is one histogram in the order of Bins.
Radial radial_of(std::span<const std::int64_t> slots, const Bins& bins,
                 const Population& population, int dimensions);

}  // namespace kernos::pairs
