// How many points of each species the frames hold, and in what volume: what g(r) is measured
// against.
#pragma once

#include <map>

#include "kernos/pairs/radial.hpp"

namespace kernos::pairs {

class Census {
 public:
  static constexpr std::size_t most_species = 64;

  void add(const Sample& sample, const Species& species) {
    const PairSet pairs = sample.pairs();
    const double volume = sample.lattice.volume();
    all_.is_one_group = !sample.first_set;
    all_.add_frame(pairs.rows, pairs.points - pairs.column_base(), volume);
    if (sample.first_set && sample.lattice.rank == sample.points.dimensions) {
      const std::int64_t shared = count_shared(sample.points, pairs.rows);
      all_.pair_density -= static_cast<double>(shared) / volume;
      shared_ += shared;
    }
    lacks_species_ = lacks_species_ || std::ssize(species.of_points) != pairs.points;

    std::vector<double> counts(species.names.size());
    for (const int own : species.of_points) ++counts[own];
    for (std::size_t a = 0; a < counts.size() && centres_.size() <= most_species; ++a) {
      centres_[species.names[a]] += counts[a];
      for (std::size_t b = 0; b < counts.size(); ++b) {
        Population& population = by_species_[{species.names[a], species.names[b]}];
        population.is_one_group = a == b;
        population.add_frame(counts[a], counts[b], volume);
      }
    }
  }

  // In order; none if some point has no species. One more than most_species stands for any more.
  std::vector<std::string> species() const {
    std::vector<std::string> names;
    for (const auto& [name, count] : centres_) {
      if (!lacks_species_) names.push_back(name);
    }
    return names;
  }

  const Population& of_all() const { return all_; }

  // The points that are in both sets, over all frames. None is its own partner.
  std::int64_t shared() const { return shared_; }

  // The first species counts in every frame, also in those that lack the second.
  Population between(const std::string& a, const std::string& b) const {
    const auto known = by_species_.find({a, b});
    return {centres_.at(a), known == by_species_.end() ? 0 : known->second.pair_density, a == b};
  }

 private:
  // For up to three dimensions. Two points at one place are taken for the same.
  static std::int64_t count_shared(const Points& points, std::int64_t first_set) {
    std::array<std::vector<Vector3>, 2> sets;
    for (std::int64_t k = 0; k < points.size(); ++k) {
      Vector3& place = sets[k < first_set ? 0 : 1].emplace_back();
      for (int axis = 0; axis < points.dimensions; ++axis) place[axis] = points.at(k, axis);
    }
    for (std::vector<Vector3>& set : sets) std::ranges::sort(set);
    std::vector<Vector3> both;
    std::ranges::set_intersection(sets[0], sets[1], std::back_inserter(both));
    return std::ssize(both);
  }

  std::int64_t shared_ = 0;
  Population all_;
  bool lacks_species_ = false;
  std::map<std::string, double> centres_;
  std::map<std::pair<std::string, std::string>, Population> by_species_;
};

}  // namespace kernos::pairs
