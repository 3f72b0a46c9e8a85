#include "kernos/cases/pairs/census.hpp"

namespace kernos::pairs {
namespace {

double weight_of(const Sample& sample, std::int64_t point) {
  return sample.weights.empty() ? 1 : sample.weights[point];
}

// For up to three dimensions. Two points at one place are taken for the same.
std::array<double, 2> count_shared(const Sample& sample) {
  std::array<std::vector<std::pair<Vector3, double>>, 2> sets;
  for (std::int64_t k = 0; k < sample.points.size(); ++k)
    sets[k < sample.first_set ? 0 : 1].emplace_back(sample.points.place(k), weight_of(sample, k));
  for (auto& set : sets) std::ranges::sort(set);
  std::array<double, 2> shared{};
  auto other = sets[1].begin();
  for (const auto& [place, weight] : sets[0]) {
    while (other != sets[1].end() && other->first < place) ++other;
    if (other != sets[1].end() && other->first == place)
      shared = {shared[0] + 1, shared[1] + weight * other++->second};
  }
  return shared;
}

}  // namespace

void Census::add(int block, const SampledFrame& frame, bool has_two_files) {
  const Sample& sample = frame.sample;
  const PairSet pairs = sample.pairs();
  std::vector<double>& sums = sums_[block][0];
  sums.resize(totals);
  is_one_set_ = !sample.first_set;
  for (int k = 0; k < pairs.rows; ++k) sums[centres] += weight_of(sample, k);
  std::vector<int> sets(pairs.rows);
  sets.resize(pairs.points, 1);
  const bool may_share = has_two_files && sample.lattice.rank == sample.points.dimensions;
  const auto [points, weight] = may_share ? count_shared(sample) : std::array<double, 2>{};
  sums[pair_density] +=
      (pair_weights(sample, sets, 2)[is_one_set_ ? 0 : 1] - weight) / sample.lattice.volume();
  sums[shared_points] += points;
  sums[shared_weight] += weight;
  if (by_species_ && std::ssize(frame.species.of_points) != pairs.points) {
    by_species_ = false;
    names_.clear();
  }
  if (by_species_ && names_.size() <= most_species) add_species(sums_[block], frame);
}

void Census::add_species(Sums& sums, const SampledFrame& frame) {
  std::vector<int> places;
  places.reserve(frame.species.names.size());
  for (const std::string& name : frame.species.names) places.push_back(place_among(names_, name));
  std::vector<int> classes = frame.species.of_points;
  sums[1].resize(names_.size());
  for (std::int64_t k = 0; k < std::ssize(classes); ++k) {
    classes[k] = places[classes[k]];
    sums[1][classes[k]] += weight_of(frame.sample, k);
  }
  const std::vector<double> weights =
      pair_weights(frame.sample, classes, static_cast<int>(names_.size()));
  sums[2].resize(weights.size());
  for (std::size_t k = 0; k < weights.size(); ++k)
    sums[2][k] += weights[k] / frame.sample.lattice.volume();
}

double Census::sum_of(int list, std::size_t entry, Band blocks) const {
  double sum = 0;
  for (std::int64_t block = blocks.first; block < blocks.last; ++block)
    sum += entry < sums_[block][list].size() ? sums_[block][list][entry] : 0;
  return sum;
}

std::vector<std::string> Census::species() const {
  std::vector<std::string> names = names_;
  std::ranges::sort(names);
  return names;
}

Population Census::of_all(Band blocks) const {
  return {sum_of(0, centres, blocks), sum_of(0, pair_density, blocks), is_one_set_};
}

Population Census::between(const std::string& a, const std::string& b, Band blocks) const {
  const auto place_of = [&](const std::string& name) {
    return static_cast<int>(std::ranges::find(names_, name) - names_.begin());
  };
  return {sum_of(1, place_of(a), blocks),
          sum_of(2, Bins::histogram_of(place_of(a), place_of(b)), blocks), a == b};
}

std::array<double, 2> Census::shared(Band blocks) const {
  return {sum_of(0, shared_points, blocks), sum_of(0, shared_weight, blocks)};
}

cases::Json Census::save() const { return {{"names", names_}, {"sums", sums_}}; }

void Census::restore(const cases::Json& saved) {
  saved.at("names").get_to(names_);
  saved.at("sums").get_to(sums_);
}

}  // namespace kernos::pairs
