#include <numbers>

#include "kernos/pairs/radial.hpp"
#include "kernos/pairs/random_points.hpp"
#include "pairs/reference.hpp"

namespace kernos::pairs {
namespace {

Counts plain_histogram(const Case& given, const Bins& bins) {
  const PairSet pairs = given.sample.pairs();
  std::vector<double> edges;
  for (int k = 0; k <= bins.count; ++k) edges.push_back(bins.edge(k));
  const std::vector<double> matrix = matrix_of(given, Precision::float64, pairs, {0, pairs.rows});
  const std::vector<std::uint8_t>& species = given.sample.species;
  Counts counts(bins.size());
  auto distance = matrix.begin();
  visit_pairs(pairs, {0, pairs.rows}, [&](int i, int j) {
    const auto slot = std::ranges::upper_bound(edges, *distance++) - edges.begin();
    const int histogram = bins.species > 1 ? Bins::histogram_of(species[i], species[j]) : 0;
    if (slot <= bins.count) ++counts[histogram * bins.slots() + slot];
  });
  return counts;
}

Counts sum_of(Counts counts, const Counts& more) {
  std::ranges::transform(counts, more, counts.begin(), std::plus{});
  return counts;
}

class Histograms : public testing::TestWithParam<std::tuple<int, Setting>> {};

TEST_P(Histograms, CountTheMatrixByTilesAndByCells) {
  const auto [count, setting] = GetParam();
  Case given = make_case(setting, count);
  for (int k = 0; k < count; ++k)
    given.sample.species.push_back(static_cast<std::uint8_t>(k * k % 5 % 3));
  const int rows = given.sample.pairs().rows;
  // Ranges that give many cells, few cells and one; and more bins than fit in scratch.
  for (const Bins& bins : {Bins{7, 0, 0.02}, Bins{50, 0.05, 0.28, 3}, Bins{9000, 0, 0.7}}) {
    for (const Precision precision : test::both_precisions) {
      const auto solver = given.solver(precision);
      const Counts by_tiles =
          sum_of(solver->histogram(bins, {0, rows / 3}), solver->histogram(bins, {rows / 3, rows}));
      EXPECT_EQ(
          sum_of(solver->near_histogram(bins, {0, 1}, 3), solver->near_histogram(bins, {1, 3}, 3)),
          by_tiles);
      const Counts wanted = plain_histogram(given, bins);
      // In single precision a few distances beside an edge may cross it.
      EXPECT_TRUE(test::all_close({by_tiles.begin(), by_tiles.end()},
                                  {wanted.begin(), wanted.end()},
                                  precision == Precision::float32 ? 5 : 0));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Sizes, Histograms,
                         testing::Combine(testing::Values(0, 1, 2, 1301), all_settings));

TEST(HistogramEdges, ADistanceOnAnEdgeBelongsToTheBinAbove) {
  Case ruler{{{1, {}}}};
  for (int k = 0; k < 60; ++k) ruler.sample.points.coordinates.push_back(3 * k);
  for (int count = 1; count < 50; ++count) {
    Counts wanted{59};
    for (int k = 0; k < count; ++k) wanted.push_back(58 - k);
    for (const Precision precision : test::both_precisions)
      EXPECT_EQ(ruler.solver(precision)->histogram({count, 6, 6 + 3.0 * count}, {0, 60}), wanted);
  }
}

TEST(LargeHistograms, OneBinHoldsMoreThan32Bits) {
  const Case given = make_case(Setting::open, 92'700);
  EXPECT_EQ(given.solver(Precision::float32)->histogram({2, 0, 10}, {0, 92'700}),
            (Counts{0, 4'296'598'650, 0}));
}

TEST(RadialDistribution, AnIdealGasOfTwentyPointsAveragesToOne) {
  const Bins bins{4, 0.1, 0.5};
  const auto solver = make_solver(Precision::float64);
  Population population{.is_one_group = true};
  Counts counts(bins.size());
  for (std::uint64_t frame = 0; frame < 4000; ++frame) {
    const Sample sample{random_points(20, frame), {.rank = 3}};
    solver->load(sample);
    counts = sum_of(counts, solver->histogram(bins, {0, 20}));
    population.centres += 20;
    population.pair_density += pair_weights(sample, std::vector<int>(20), 1)[0];
  }
  // Dividing by N² in place of N (N - 1) would give 0.95.
  const Radial radial = radial_of(std::vector<double>(counts.begin(), counts.end()),
                                  std::vector{0.1, 0.2, 0.3, 0.4, 0.5}, population, 3);
  EXPECT_TRUE(test::all_close(radial.rdf, {1, 1, 1, 1}, 0.015));
  EXPECT_NEAR(radial.coordination.back(), 19 * std::numbers::pi / 6, 0.05);
}

}  // namespace
}  // namespace kernos::pairs
