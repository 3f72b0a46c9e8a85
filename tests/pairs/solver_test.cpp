#include "kernos/pairs/solver.hpp"

#include <numeric>

#include "kernos/pairs/random_points.hpp"
#include "support.hpp"

namespace kernos::pairs {
namespace {

using test::all_close;

std::vector<double> reference(const Points& points, Band rows) {
  std::vector<double> distances;
  for (std::int64_t i = rows.first; i < rows.last; ++i) {
    for (std::int64_t j = i + 1; j < points.size(); ++j) {
      double sum = 0;
      for (int axis = 0; axis < points.dimensions; ++axis) {
        sum += std::pow(points.at(i, axis) - points.at(j, axis), 2);
      }
      distances.push_back(std::sqrt(sum));
    }
  }
  return distances;
}

std::unique_ptr<Solver> loaded(const Points& points, Precision precision) {
  std::unique_ptr<Solver> solver = make_solver(precision);
  solver->load(points);
  return solver;
}

std::vector<double> matrix(const Points& points, Precision precision, Band rows) {
  const auto solver = loaded(points, precision);
  solver->compute_matrix(rows);
  return test::read_values(precision == Precision::float32, pair_count(points.size(), rows),
                           [&](void* target) { solver->read_matrix(target); });
}

void expect_agreement(const Points& points, Band rows) {
  const std::vector<double> wanted = reference(points, rows);
  for (const Precision precision : test::both_precisions) {
    const double tolerance = precision == Precision::float32 ? 5e-7 : 1e-15;
    EXPECT_TRUE(all_close(matrix(points, precision, rows), wanted, tolerance));
    const Statistics statistics = loaded(points, precision)->statistics(rows);
    ASSERT_EQ(statistics.count, std::ssize(wanted));
    const auto sum = static_cast<double>(std::accumulate(wanted.begin(), wanted.end(), 0.0L));
    EXPECT_NEAR(statistics.sum, sum, sum * std::max(tolerance, 1e-13));
    if (wanted.empty()) continue;
    EXPECT_NEAR(statistics.min, std::ranges::min(wanted), tolerance);
    EXPECT_NEAR(statistics.max, std::ranges::max(wanted), tolerance);
  }
}

class PairKernels : public testing::TestWithParam<std::tuple<int, int>> {};

TEST_P(PairKernels, MatchTheReference) {
  const auto [count, dimensions] = GetParam();
  Points points = random_points(std::int64_t{3} * count, 7);
  points.dimensions = dimensions;
  points.coordinates.resize(std::int64_t{count} * dimensions);
  expect_agreement(points, {0, count});
  expect_agreement(points, {count / 3, count / 2});
}

INSTANTIATE_TEST_SUITE_P(Sizes, PairKernels,
                         testing::Combine(testing::Values(0, 1, 2, 3, 16, 17, 97, 257, 1024),
                                          testing::Values(1, 2, 3, 7)));

TEST(Triangle, IndicesAreExactWhere32BitsFail) {
  for (const std::int64_t n : {46342, 65537, 92683, 2'000'000'000}) {
    EXPECT_EQ(pair_count(n), n % 2 == 0 ? n / 2 * (n - 1) : (n - 1) / 2 * n);
    EXPECT_EQ(condensed_index(n, 0, 1), 0);
    EXPECT_EQ(condensed_index(n, n / 2, n - 1) + 1, condensed_index(n, n / 2 + 1, n / 2 + 2));
    EXPECT_EQ(condensed_index(n, n - 2, n - 1), pair_count(n) - 1);
  }
}

TEST(Triangle, BandsAreAsLargeAsTheyMayBe) {
  for (std::int64_t row = 0; row < 1000;) {
    const Band band = band_from(1000, row, 900);
    EXPECT_TRUE(pair_count(1000, band) <= 900 || band.last == row + 1);
    EXPECT_TRUE(band.last == 1000 || pair_count(1000, {row, band.last + 1}) > 900);
    row = band.last;
  }
}

TEST(PairKernelsPast32Bits, MatchTheReferenceInTheLastRows) {
  for (const std::int64_t count : {46342, 65537, 92683}) {
    expect_agreement(random_points(count, 3), {count - 301, count});
  }
}

TEST(PairAccuracy, DuplicatesAreExactlyZeroAndOffsetsCostNothing) {
  const Points points{1, {512695.1, 512804.1, 512695.1}};
  EXPECT_TRUE(all_close(matrix(points, Precision::float32, {0, 3}), {109, 0, 109}, 0));
}

TEST(LargePairs, SumOverTenBillionPairsStaysAccurateInSinglePrecision) {
  // Evenly spaced on a line, the mean distance is the spacing times (n + 1) / 3.
  constexpr std::int64_t count = 141'500;
  Points points{1, {}};
  for (std::int64_t k = 0; k < count; ++k)
    points.coordinates.push_back(0.1 * static_cast<double>(k));
  const Statistics statistics = loaded(points, Precision::float32)->statistics({0, count});
  EXPECT_EQ(statistics.count, 10'011'054'250);
  EXPECT_NEAR(statistics.sum / static_cast<double>(statistics.count) / (0.1 * (count + 1) / 3), 1,
              1e-7);
}

}  // namespace
}  // namespace kernos::pairs
