#include <numeric>

#include "kernos/core/vector.hpp"
#include "kernos/pairs/random_points.hpp"
#include "pairs/reference.hpp"

namespace kernos::pairs {
namespace {

using test::all_close;

void expect_statistics(const Case& given, Precision precision, Band rows) {
  const PairSet pairs = given.sample.pairs();
  const std::vector<double> matrix = matrix_of(given, precision, pairs, rows);
  const auto solver = given.solver(precision);
  const Statistics statistics = solver->statistics(rows);
  const auto sum = static_cast<double>(std::accumulate(matrix.begin(), matrix.end(), 0.0L));
  EXPECT_NEAR(statistics.sum, sum, sum * (precision == Precision::float32 ? 5e-7 : 1e-13));
  if (matrix.empty()) return;
  std::vector<Pair> listed;
  visit_pairs(pairs, rows, [&](int i, int j) { listed.push_back({i, j - pairs.column_base()}); });
  EXPECT_EQ(statistics.min.distance, std::ranges::min(matrix));
  EXPECT_EQ(statistics.max.distance, std::ranges::max(matrix));
  EXPECT_EQ(solver->pair_with(statistics.min),
            listed[std::ranges::min_element(matrix) - matrix.begin()]);
  EXPECT_EQ(solver->pair_with(statistics.max),
            listed[std::ranges::max_element(matrix) - matrix.begin()]);
}

void expect_matrix(const Case& given, const PairSet& pairs, Band rows) {
  std::vector<double> wanted;
  visit_pairs(pairs, rows, [&](int i, int j) { wanted.push_back(given.distance(i, j)); });
  for (const Precision precision : test::both_precisions) {
    EXPECT_TRUE(all_close(matrix_of(given, precision, pairs, rows), wanted,
                          precision == Precision::float32 ? 5e-7 : 2e-15));
  }
}

void expect_agreement(const Case& given, Band rows) {
  expect_matrix(given, given.sample.pairs(), rows);
  for (const Precision precision : test::both_precisions) expect_statistics(given, precision, rows);
}

class PairKernels : public testing::TestWithParam<std::tuple<int, Setting>> {};

TEST_P(PairKernels, MatchTheReference) {
  const auto [count, setting] = GetParam();
  const Case given = make_case(setting, count);
  const int rows = given.sample.pairs().rows;
  expect_agreement(given, {0, rows});
  expect_agreement(given, {rows / 3, rows / 2});
  expect_matrix(given, PairSet::square(count), {count / 3, count * 2 / 3});
}

INSTANTIATE_TEST_SUITE_P(Sizes, PairKernels,
                         testing::Combine(testing::Values(0, 1, 2, 3, 16, 17, 97, 163),
                                          all_settings));

TEST(PairStatistics, TiesGoToTheFirstPair) {
  Case lattice{{}};
  visit_cells({{}, {9, 8, 7}}, [&](const Index3& at) {
    for (const std::int64_t index : at)
      lattice.sample.points.coordinates.push_back(static_cast<double>(index));
  });
  expect_statistics(lattice, Precision::float32, {0, 504});
}

TEST(PeriodicCells, ASkewedCellGivesTheTrueNearestImage) {
  Case skewed{{{3, {0.5338, 1.5336, 0.9745, 1.4097, 1.9486, 1.1537}}}};
  skewed.sample.lattice = lattice_of(cell_from_angles({2, 2, 2}, {46.8, 34.4, 78.7})).value();
  EXPECT_NEAR(matrix_of(skewed, Precision::float64, PairSet::within(2), {0, 2})[0], 0.61867, 1e-5);
}

TEST(PeriodicCells, AnyBasisOfALatticeGivesTheSameDistances) {
  const Case plain = make_case(Setting::tilted, 40);
  const PairSet pairs = plain.sample.pairs();
  const std::vector<double> wanted = matrix_of(plain, Precision::float64, pairs, {0, 40});
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Case sheared = plain;
    for (int k = 0; k < 5; ++k) {
      Vector3& vector = sheared.cell.vectors[k % 3];
      const double count = static_cast<double>(random_bits(seed, k) % 13) - 6;
      vector = plus(vector, times(sheared.cell.vectors[(k + 1 + seed % 2) % 3], count));
    }
    sheared.sample.lattice = lattice_of(sheared.cell).value();
    EXPECT_TRUE(all_close(matrix_of(sheared, Precision::float64, pairs, {0, 40}), wanted, 1e-9));
  }
}

TEST(PeriodicCells, OnlyThePeriodicVectorsNeedBeIndependent) {
  Cell flat{{{{1, 0, 0}, {0, 2, 0}, {3, 4, 0}}}};
  EXPECT_FALSE(lattice_of(flat));
  flat.periodic[2] = false;
  EXPECT_EQ(lattice_of(flat).value().unique_range(), 0.5);
  flat.vectors[1] = {};
  EXPECT_FALSE(lattice_of(flat));
}

TEST(Triangle, IndicesAreExactWhere32BitsFail) {
  for (const std::int64_t n : {46342, 65537, 92683, 2'000'000'000}) {
    const PairSet pairs = PairSet::within(n);
    EXPECT_EQ(pairs.size(), n % 2 == 0 ? n / 2 * (n - 1) : (n - 1) / 2 * n);
    for (const std::int64_t i : {std::int64_t{0}, n / 2, n - 2})
      EXPECT_EQ(pairs.row_start(i), n * i + (i + 1) - (i + 1) * (i + 2) / 2);
    EXPECT_EQ(PairSet::square(n).size(), n * n);
  }
}

TEST(Triangle, BandsAreAsLargeAsTheyMayBe) {
  const PairSet pairs = PairSet::within(1000);
  for (std::int64_t row = 0; row < 1000;) {
    const Band band = pairs.band_from(row, 900);
    EXPECT_TRUE(pairs.size(band) <= 900 || band.last == row + 1);
    EXPECT_TRUE(band.last == 1000 || pairs.size({row, band.last + 1}) > 900);
    row = band.last;
  }
}

TEST(PairKernelsPast32Bits, MatchTheReference) {
  for (const std::int64_t count : {46342, 65537, 92683}) {
    const Case given = make_case(Setting::open, count);
    expect_agreement(given, {count - 301, count});
    expect_agreement(given, {count / 2, count / 2 + 17});
    expect_matrix(given, PairSet::square(count), {count - 2, count});
  }
}

TEST(PairAccuracy, DuplicatesAreExactlyZeroAndOffsetsAndOutliersCostNothing) {
  const Case given{{{1, {512695.1, 512804.1, 512695.1, -1e12}}}};
  const std::vector<double> matrix =
      matrix_of(given, Precision::float32, PairSet::within(4), {0, 4});
  EXPECT_TRUE(all_close({matrix[0], matrix[1], matrix[3]}, {109, 0, 109}, 0));
}

TEST(LargePairs, SumOverTenBillionPairsStaysAccurateInSinglePrecision) {
  // Evenly spaced on a line, the mean distance is the spacing times (n + 1) / 3.
  constexpr std::int64_t count = 141'500;
  Case line{{{1, {}}}};
  for (std::int64_t k = 0; k < count; ++k)
    line.sample.points.coordinates.push_back(0.1 * static_cast<double>(k));
  const Statistics statistics = line.solver(Precision::float32)->statistics({0, count});
  EXPECT_NEAR(statistics.sum / 10'011'054'250.0 / (0.1 * (count + 1) / 3), 1, 1e-7);
}

}  // namespace
}  // namespace kernos::pairs
