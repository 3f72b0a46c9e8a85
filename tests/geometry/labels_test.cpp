#include "kernos/geometry/labels.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "kernos/geometry/percolation.hpp"

namespace kernos::geometry {
namespace {

constexpr Grid unit_cube{.cells = {100, 100, 100}, .spacing = {0.01, 0.01, 0.01}};

template <class Form>
double volume_of(const Form& form) {
  return static_cast<double>(Labels(unit_cube, std::array{Shape{form}}).cells_with(1)) * 1e-6;
}

TEST(Labels, CoverEachShapesVolume) {
  using std::numbers::pi;
  const double slant = 1 / std::sqrt(3.0);
  EXPECT_NEAR(volume_of(Block{{0.1, -5, 0.3}, {0.4, 0.5, 0.5}}), 0.03, 1e-12);
  EXPECT_NEAR(volume_of(Sphere{{0.5, 0.5, 0.5}, 0.3}), 4 * pi * 0.027 / 3, 3e-4);
  EXPECT_NEAR(volume_of(Cylinder{{0.5, 0.5, 7}, {0, 0, 1}, 0.3}), pi * 0.09, 1e-3);
  EXPECT_NEAR(volume_of(Cylinder{{0.5, 0.5, 0.5}, {slant, slant, slant}, 0.2, 0.6}), pi * 0.024,
              5e-4);
}

TEST(Labels, LaterShapesPaintOverEarlierOnes) {
  const Labels labels(unit_cube, std::array{Shape{Block{{0, 0, 0}, {0.5, 1, 1}}},
                                            Shape{Block{{0.4, 0, 0}, {0.7, 1, 1}}}});
  EXPECT_EQ(labels.cells_with(0), 300000);
  EXPECT_EQ(labels.cells_with(1), 400000);
  EXPECT_EQ(labels({45, 3, 3}), 2);
}

TEST(Labels, ASurfaceThroughCellCentresStaysSymmetric) {
  const Labels labels(unit_cube, std::array{Shape{Sphere{{0.505, 0.505, 0.505}, 0.1}}});
  // The integer points within 10 of the origin.
  EXPECT_EQ(labels.cells_with(1), 4169);
}

TEST(Labels, APackingComesBackThroughPeriodicFaces) {
  Grid grid = unit_cube;
  grid.periodic = {true, true, false};
  const auto cells_of = [&](const Vector3& centre) {
    const Shape shape{std::make_shared<const Packing>(std::vector{Sphere{centre, 0.2}}, grid)};
    return Labels(grid, std::array{shape}).cells_with(1);
  };
  EXPECT_EQ(cells_of({0, 3.05, 0.5}), cells_of({0.5, 0.5, 0.5}));
  EXPECT_EQ(2 * cells_of({0, 0, 0}), cells_of({0.5, 0.5, 0.5}));
}

TEST(Walls, LieAtTheirExactFractionOfALink) {
  const Sphere ball{{0, 0, 0}, 5};
  EXPECT_NEAR(wall_fraction({ball}, {}, {4.3, 3, 0}, {3.3, 3, 0}).value_or(0), 0.3, 1e-8);
  EXPECT_NEAR(wall_fraction({ball, true}, {}, {3.3, 3, 0}, {4.3, 3, 0}).value_or(0), 0.7, 1e-8);
}

// Rows are y, and a # is solid.
bool lets_through(const std::vector<std::string>& rows, std::array<bool, 3> periodic) {
  const Grid grid{
      .dimensions = 2, .cells = {std::ssize(rows[0]), std::ssize(rows), 1}, .periodic = periodic};
  Voxels voxels{grid.domain(), {}};
  for (const std::string& row : rows) {
    for (const char cell : row) voxels.chosen.push_back(cell == '#' ? 1 : 0);
  }
  return percolates(grid, Labels(grid, std::array{Shape{std::make_shared<const Voxels>(voxels)}}),
                    0);
}

TEST(Percolation, NeedsAPathThroughFacesAndOnAPeriodicAxisALoop) {
  EXPECT_FALSE(lets_through({"..##", "##.."}, {}));
  EXPECT_TRUE(lets_through({"..##", "#..."}, {}));
  EXPECT_FALSE(lets_through({"..##", "#..."}, {true, false, false}));
  EXPECT_TRUE(lets_through({"..#.", "#..."}, {true, false, false}));
  EXPECT_FALSE(lets_through({"..##", "####", "#..."}, {}));
  EXPECT_TRUE(lets_through({"..##", "####", "#..."}, {false, true, false}));
}

}  // namespace
}  // namespace kernos::geometry
