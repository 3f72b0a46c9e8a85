#include "kernos/device/runtime.hpp"
#include "kernos/pairs/cell_grid.hpp"
#include "pairs/reference.hpp"

namespace kernos::pairs {
namespace {

// Each row's partners as (distance, number), from the solver's own full matrix.
using Rows = std::vector<std::vector<std::pair<double, int>>>;

Rows partners_of(const Case& given, Precision precision) {
  const PairSet pairs = given.sample.pairs();
  const std::vector<double> matrix = matrix_of(given, precision, pairs, {0, pairs.rows});
  Rows rows(pairs.rows);
  auto distance = matrix.begin();
  visit_pairs(pairs, {0, pairs.rows}, [&](int i, int j) {
    if (pairs.slope == 1) rows[j].emplace_back(*distance, i);
    rows[i].emplace_back(*distance++, j - pairs.column_base());
  });
  return rows;
}

void append(NeighbourList& list, const std::pair<double, int>& partner) {
  list.distances.push_back(partner.first);
  list.points.push_back(partner.second);
}

void expect_within(Solver& solver, const Rows& rows, bool is_one_set, double cutoff) {
  const NeighbourCounts counts = solver.count_within(cutoff, {0, std::ssize(rows)});
  NeighbourList wanted;
  std::vector<std::int64_t> starts{0};
  for (int i = 0; i < std::ssize(rows); ++i) {
    int count = 0;
    for (const std::pair<double, int>& partner : rows[i]) {
      count += partner.first <= cutoff ? 1 : 0;
      if (partner.first <= cutoff && (!is_one_set || partner.second > i)) append(wanted, partner);
    }
    ASSERT_EQ(counts.of_points[i], count);
    ASSERT_EQ(counts.in_rows[i], std::ssize(wanted.points) - starts.back());
    starts.push_back(std::ssize(wanted.points));
  }
  const NeighbourList list = solver.list_within(cutoff, {0, std::ssize(rows)}, starts);
  EXPECT_EQ(list.points, wanted.points);
  EXPECT_EQ(list.distances, wanted.distances);
}

void expect_brute_force(const Case& given, const std::vector<double>& cutoffs) {
  for (const Precision precision : test::both_precisions) {
    Rows rows = partners_of(given, precision);
    const auto solver = given.solver(precision);
    for (const double cutoff : cutoffs)
      expect_within(*solver, rows, !given.sample.first_set, cutoff);
    const int count = std::min(7, given.sample.pairs().columns(0));
    NeighbourList wanted;
    for (auto& row : rows) {
      std::partial_sort(row.begin(), row.begin() + count, row.end());
      for (int k = 0; k < count; ++k) append(wanted, row[k]);
    }
    const NeighbourList nearest = solver->nearest(count, {0, std::ssize(rows)});
    EXPECT_EQ(nearest.points, wanted.points);
    EXPECT_EQ(nearest.distances, wanted.distances);
  }
}

class Neighbours : public testing::TestWithParam<std::tuple<int, Setting>> {};

TEST_P(Neighbours, AreExactlyThoseOfBruteForce) {
  const auto [count, setting] = GetParam();
  expect_brute_force(make_case(setting, count), {0, 0x1p-6, 0.25, 0.625});
}

INSTANTIATE_TEST_SUITE_P(Sizes, Neighbours,
                         testing::Combine(testing::Values(3, 900), all_settings));

TEST(NeighboursOfHardSets, ALatticeWithManyPairsOnTheCutoff) {
  Case lattice{{}};
  visit_cells({{}, {10, 9, 8}}, [&](const Index3& at) {
    for (const std::int64_t index : at)
      lattice.sample.points.coordinates.push_back(static_cast<double>(index));
  });
  expect_brute_force(lattice, {1, 2, 3});
  lattice.sample.lattice = lattice_of({{{{10, 0, 0}, {0, 9, 0}, {0, 0, 8}}}}).value();
  expect_brute_force(lattice, {1, 2, 3});
}

// Tight clusters on a corner of the cell and inside it, some duplicates, and one far outlier.
Case clustered(Setting setting, std::int64_t count) {
  Case given = make_case(setting, count);
  std::vector<double>& values = given.sample.points.coordinates;
  for (std::size_t k = 0; k < values.size() * 9 / 10; ++k)
    values[k] = values[k] * 1e-4 + (k / 3 % 2 == 0 ? 0 : 0.3);
  std::copy_n(values.begin(), 60, values.begin() + 60);
  values.back() = 3e9;
  return given;
}

TEST(NeighboursOfHardSets, ClustersDuplicatesAndAnOutlier) {
  for (const Setting setting : {Setting::open, Setting::slab, Setting::tilted})
    expect_brute_force(clustered(setting, 900), {0, 0x1p-16, 0x1p-4});
}

// Enough points that the cells give way to the tree on any device.
TEST(NeighboursOfHardSets, TwoSetsThatLieApart) {
  const int size = backend_is_gpu() ? 60'000 : 3000;
  for (const Setting setting : {Setting::plane, Setting::open, Setting::box, Setting::tilted,
                                Setting::cityblock_box, Setting::cosine}) {
    Case given = make_case(setting, 2 * size);
    Points& points = given.sample.points;
    for (std::size_t k = 0; k < points.coordinates.size(); ++k) {
      double& value = points.coordinates[k];
      value = 0.05 * value +
              (k % points.dimensions == (2 * k < points.coordinates.size() ? 0U : 1U) ? 0.4 : 0.1);
    }
    given.sample.first_set = size;
    const Band rows{size - 20, size};
    for (const Precision precision : test::both_precisions) {
      const NeighbourList nearest = given.solver(precision)->nearest(3, {0, size});
      const std::vector<double> matrix = matrix_of(given, precision, given.sample.pairs(), rows);
      for (std::int64_t row = rows.first; row < rows.last; ++row) {
        std::vector<std::pair<double, int>> partners(size);
        for (int k = 0; k < size; ++k) partners[k] = {matrix[(row - rows.first) * size + k], k};
        std::partial_sort(partners.begin(), partners.begin() + 3, partners.end());
        for (int k = 0; k < 3; ++k)
          ASSERT_EQ(std::pair(nearest.distances[3 * row + k], nearest.points[3 * row + k]),
                    partners[k]);
      }
    }
  }
}

TEST(CellGrids, BucketsFollowThePointsAndNotTheirExtent) {
  for (const Setting setting : {Setting::open, Setting::tilted}) {
    const CellGrid grid = plan_cells(clustered(setting, 50'000).sample, {}, 1e-6, 0);
    EXPECT_LT(grid.buckets, 51'000);
    EXPECT_GT(grid.buckets, 49'000);
  }
}

}  // namespace
}  // namespace kernos::pairs
