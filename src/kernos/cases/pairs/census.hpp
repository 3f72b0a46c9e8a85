// How many points of each species the frames hold, and in what volume: what g(r) is measured
// against.
#pragma once

#include "kernos/cases/pairs/task.hpp"
#include "kernos/pairs/radial.hpp"

namespace kernos::pairs {

// It is kept for each block of frames, and gives sums over a band of them.
class Census {
 public:
  static constexpr std::size_t most_species = 64;

  Census(int blocks, bool by_species) : sums_(blocks), by_species_(by_species) {}

  // Two files may hold the same points, which are then not their own partners.
  void add(int block, const SampledFrame& frame, bool has_two_files);

  // In order; none if some point has no species. More than most_species stands for any more.
  std::vector<std::string> species() const;

  Population of_all(Band blocks) const;

  // The first species counts in every frame, also in those that lack the second.
  Population between(const std::string& a, const std::string& b, Band blocks) const;

  // The pairs of a point with itself: their number, and their weight.
  std::array<double, 2> shared(Band blocks) const;

  cases::Json save() const;
  void restore(const cases::Json& saved);

 private:
  enum Total { centres, pair_density, shared_points, shared_weight, totals };

  // The totals; each species' points; and each pair of species' density, in the order of Bins.
  using Sums = std::array<std::vector<double>, 3>;

  void add_species(Sums& sums, const SampledFrame& frame);
  double sum_of(int list, std::size_t entry, Band blocks) const;

  std::vector<Sums> sums_;
  std::vector<std::string> names_;  // as they came
  bool by_species_;
  bool is_one_set_ = true;
};

}  // namespace kernos::pairs
