// Weights, exclusions, images and clusters, against a list of all pairs.
#include <map>
#include <numeric>

#include "kernos/core/vector.hpp"
#include "kernos/pairs/radial.hpp"
#include "pairs/reference.hpp"

namespace kernos::pairs {
namespace {

struct Listed {
  int i, j;
  double distance;
};

// Groups of three in a row, and a bond from every seventh point to one far on.
bool is_left_out(int i, int j) { return i / 3 == j / 3 || (i % 7 == 0 && j == i + 100); }

void exclude_some(Sample& sample) {
  const PairSet pairs = sample.pairs();
  std::vector<int> groups(pairs.points);
  std::vector<std::array<int, 2>> bonds;
  for (int k = 0; k < pairs.points; ++k) {
    groups[k] = k / 3;
    if (k % 7 == 0 && k < pairs.rows && k + 100 < pairs.points && k + 100 >= pairs.column_of(k))
      bonds.push_back({k, k + 100});
  }
  sample.exclusions = exclusions_of(groups, bonds);
}

// With the solver's own distances.
std::vector<Listed> remaining_pairs(const Case& given, Precision precision) {
  const PairSet pairs = given.sample.pairs();
  const std::vector<double> matrix = matrix_of(given, precision, pairs, {0, pairs.rows});
  std::vector<Listed> listed;
  auto distance = matrix.begin();
  visit_pairs(pairs, {0, pairs.rows}, [&](int i, int j) {
    if (given.sample.exclusions.is_empty() || !is_left_out(i, j))
      listed.push_back({i, j, *distance});
    ++distance;
  });
  return listed;
}

// By trying the images in the cell as it is given. An excluded pair loses only its nearest one.
std::vector<Listed> every_image(const Case& given, double range) {
  const Sample& sample = given.sample;
  std::vector<Vector3> shifts;
  visit_cells({{-8, -8, -8}, {9, 9, 9}}, [&](const Index3& counts) {
    Vector3 shift{};
    for (int k = 0; k < 3; ++k) {
      if (counts[k] != 0 && !given.cell.periodic[k]) return;
      shift = plus(shift, times(given.cell.vectors[k], static_cast<double>(counts[k])));
    }
    shifts.push_back(shift);
  });
  std::vector<Listed> listed;
  for (int i = 0; i < sample.pairs().rows; ++i) {
    for (int j = sample.first_set ? sample.pairs().column_of(i) : i; j < sample.points.size();
         ++j) {
      std::vector<double> lengths;
      for (std::size_t k = 0; k < (i == j ? shifts.size() / 2 : shifts.size()); ++k) {
        const double length =
            norm(plus(minus(sample.points.place(i), sample.points.place(j)), shifts[k]));
        if (length <= range) lengths.push_back(length);
      }
      std::ranges::sort(lengths);
      for (std::size_t k = i != j && is_left_out(i, j) ? 1 : 0; k < lengths.size(); ++k)
        listed.push_back({i, j, lengths[k]});
    }
  }
  return listed;
}

void expect_histogram(Solver& solver, const Sample& sample, const Shells& shells,
                      const std::vector<Listed>& listed) {
  const Bins layout{static_cast<int>(shells.edges.size()) - 1, 0, 1, shells.species};
  WeightedCounts wanted{Counts(layout.size()), std::vector<double>(layout.size())};
  for (const auto& [i, j, distance] : listed) {
    const auto slot = std::ranges::upper_bound(shells.edges, distance) - shells.edges.begin();
    if (slot > layout.count) continue;
    const int histogram =
        shells.species > 1 ? Bins::histogram_of(sample.species[i], sample.species[j]) : 0;
    ++wanted.counts[histogram * layout.slots() + slot];
    wanted.weights[histogram * layout.slots() + slot] += sample.weights[i] * sample.weights[j];
  }
  WeightedCounts found = solver.weighted_histogram(shells, {0, 1}, 3);
  const WeightedCounts rest = solver.weighted_histogram(shells, {1, 3}, 3);
  std::ranges::transform(found.counts, rest.counts, found.counts.begin(), std::plus{});
  std::ranges::transform(found.weights, rest.weights, found.weights.begin(), std::plus{});
  EXPECT_EQ(found.counts, wanted.counts);
  EXPECT_TRUE(test::all_close(found.weights, wanted.weights, 1e-6));
}

void expect_list(Solver& solver, const PairSet& pairs, Reach cutoff, std::vector<Listed> listed) {
  std::erase_if(listed, [&](const Listed& pair) { return pair.distance > cutoff.distance; });
  ASSERT_EQ(solver.count_pairs(cutoff), std::ssize(listed));
  std::vector<Pair> found(listed.size());
  std::vector<double> distances(listed.size());
  solver.write_pairs(cutoff, reinterpret_cast<std::int64_t*>(found.data()), distances.data());
  std::vector<int> counts(pairs.points);
  for (std::size_t k = 0; k < listed.size(); ++k) {
    ASSERT_EQ(found[k], (Pair{listed[k].i, listed[k].j - pairs.column_base()}));
    ASSERT_NEAR(distances[k], listed[k].distance, 1e-12);
    for (const int end : {listed[k].i, listed[k].j}) ++counts[end];
  }
  counts.resize(pairs.rows);
  EXPECT_EQ(solver.count_within(cutoff, {0, pairs.rows}).of_points, counts);
}

// DBSCAN as it was first described: each core that is still free floods its cluster.
Counts plain_clusters(int count, const std::vector<Listed>& listed, double cutoff, int least) {
  std::vector<std::vector<int>> friends(count);
  for (const auto& [i, j, distance] : listed) {
    if (distance > cutoff) continue;
    friends[i].push_back(j);
    friends[j].push_back(i);
  }
  const auto is_core = [&](int point) { return std::ssize(friends[point]) + 1 >= least; };
  Counts labels(count, -1);
  for (int first = 0, label = 0; first < count; ++first) {
    if (labels[first] >= 0 || !is_core(first)) continue;
    labels[first] = label;
    for (std::vector<int> waiting{first}; !waiting.empty();) {
      const int point = waiting.back();
      waiting.pop_back();
      for (const int other : friends[point]) {
        if (labels[other] >= 0) continue;
        labels[other] = label;
        if (is_core(other)) waiting.push_back(other);
      }
    }
    ++label;
  }
  return labels;
}

void expect_clusters(Solver& solver, int count, Reach cutoff, int least,
                     const std::vector<Listed>& listed) {
  const Counts wanted = plain_clusters(count, listed, cutoff.distance, least);
  Counts labels(count);
  EXPECT_EQ(solver.write_clusters(cutoff, least, labels.data()), std::ranges::max(wanted) + 1);
  EXPECT_EQ(labels, wanted) << cutoff.distance << " with " << least;
}

Case weighted_case(Setting setting, int count) {
  Case given = make_case(setting, count);
  for (int k = 0; k < count; ++k) {
    given.sample.species.push_back(static_cast<std::uint8_t>(k * k % 5 % 3));
    given.sample.weights.push_back(std::sin(k) + 0.5);
  }
  return given;
}

class Searches : public testing::TestWithParam<std::tuple<bool, Setting>> {};

TEST_P(Searches, WeighTheRemainingPairsInAnyBins) {
  const auto [excludes, setting] = GetParam();
  Case given = weighted_case(setting, 1301);
  if (excludes) exclude_some(given.sample);
  // Too many for scratch, and several to an entry of the table.
  std::vector<double> many(9001);
  for (int k = 0; k < 9001; ++k) many[k] = k * 0x1p-14;
  for (const Precision precision : test::both_precisions) {
    const std::vector<Listed> listed = remaining_pairs(given, precision);
    const auto solver = given.solver(precision);
    for (const Shells& shells :
         {Shells{{0x1p-40, 0x1p-9, 0x1p-7, 0x1p-5}},
          Shells{{0, 0x1p-6, 0.125, 0.15625}, 3, false, false}, Shells{many}})
      expect_histogram(*solver, given.sample, shells, listed);
  }
}

TEST_P(Searches, ListAndSummariseTheRemainingPairs) {
  const auto [excludes, setting] = GetParam();
  Case given = weighted_case(setting, 1301);
  if (excludes) exclude_some(given.sample);
  const PairSet pairs = given.sample.pairs();
  const std::vector<Listed> listed = remaining_pairs(given, Precision::float64);
  const auto solver = given.solver(Precision::float64);
  for (const double cutoff : {0.03, 0.16}) expect_list(*solver, pairs, cutoff, listed);

  EXPECT_EQ(pairs.size() - count_excluded(given.sample.exclusions, pairs, {0, pairs.rows}),
            std::ssize(listed));
  const Statistics found = solver->statistics({0, pairs.rows});
  const Listed closest = std::ranges::min(listed, {}, &Listed::distance);
  EXPECT_EQ(found.min.distance, closest.distance);
  EXPECT_EQ(solver->pair_with(found.min), (Pair{closest.i, closest.j - pairs.column_base()}));
  double sum = 0;
  double weight = 0;
  std::vector<double> nearest(pairs.points, HUGE_VAL);
  for (const auto& [i, j, distance] : listed) {
    sum += distance;
    weight += given.sample.weights[i] * given.sample.weights[j];
    for (const int end : {i, j}) nearest[end] = std::min(nearest[end], distance);
  }
  EXPECT_NEAR(found.sum, sum, 1e-10 * sum);
  nearest.resize(pairs.rows);
  EXPECT_EQ(solver->nearest(1, {0, pairs.rows}).distances, nearest);
  std::vector<int> sets(pairs.rows);
  sets.resize(pairs.points, 1);
  EXPECT_NEAR(pair_weights(given.sample, sets, 2)[1 - pairs.slope], weight, 1e-10 * weight);
}

TEST_P(Searches, FindTheClustersOfAFloodFill) {
  const auto [excludes, setting] = GetParam();
  if (setting == Setting::two_sets) return;
  Case given = make_case(setting, 1301);
  // Clumps that fill their cells, of which some just touch.
  std::vector<double>& values = given.sample.points.coordinates;
  for (std::size_t k = 0; k < values.size() / 2; ++k)
    values[k] = 0.03 * values[k] + 0.055 * static_cast<double>(k / 3 % 4 + 1);
  if (excludes) exclude_some(given.sample);
  for (const Precision precision : test::both_precisions) {
    const std::vector<Listed> listed = remaining_pairs(given, precision);
    const auto solver = given.solver(precision);
    for (const double cutoff : {0x1p-11, 0x1p-7, 0x1p-4, 0.125}) {
      for (const int least : {1, 4, 170}) expect_clusters(*solver, 1301, cutoff, least, listed);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Settings, Searches, testing::Combine(testing::Bool(), all_settings));

TEST(EveryImage, CountsBeyondHalfAPeriod) {
  for (const Setting setting :
       {Setting::box, Setting::slab, Setting::tilted, Setting::tilted_slab, Setting::two_sets}) {
    Case given = weighted_case(setting, 24);
    exclude_some(given.sample);
    const auto solver = given.solver(Precision::float64);
    for (const double range : {0.71, 1.63}) {
      const std::vector<Listed> listed = every_image(given, range);
      expect_histogram(*solver, given.sample, {{0.11, 0.53, range}, 3, true}, listed);
      expect_list(*solver, given.sample.pairs(), {range, true}, listed);
      if (given.sample.first_set) continue;
      expect_clusters(*solver, 24, {range, true}, static_cast<int>(listed.size()) / 12 + 1, listed);
    }
  }
}

}  // namespace
}  // namespace kernos::pairs
