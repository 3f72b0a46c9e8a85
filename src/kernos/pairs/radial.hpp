// From counts of pairs to g(r) and running coordination numbers.
#pragma once

#include <span>

#include "kernos/pairs/solver.hpp"

namespace kernos::pairs {

// Sums over the frames, for pairs from one group of points to another or to itself. A point counts
// with its weight, and a pair with their product.
struct Population {
  double centres = 0;       // the points of the first group
  double pair_density = 0;  // the pairs over the volume
  bool is_one_group = false;
};

// NaN where the groups have no points to say.
struct Radial {
  std::vector<double> rdf;
  std::vector<double> coordination;  // around a point of the first group, up to each bin's end
};

// `slots` is one histogram in the order of Bins.
Radial radial_of(std::span<const double> slots, std::span<const double> edges,
                 const Population& population, int dimensions);

// Of the pairs that are not excluded, the sum of the weights' products for each pair of classes, in
// the order of Bins. Each point has a class.
std::vector<double> pair_weights(const Sample& sample, const std::vector<int>& classes,
                                 int class_count);

}  // namespace kernos::pairs
