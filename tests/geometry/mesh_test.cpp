#include <gtest/gtest.h>

#include "kernos/geometry/labels.hpp"

namespace kernos::geometry {
namespace {

// Cell centres are the whole numbers from -10 to 10, times a spacing that floats cannot hold.
constexpr double unit = 0.013;
constexpr Grid grid{.cells = {21, 21, 21},
                    .spacing = {unit, unit, unit},
                    .origin = {-10.5 * unit, -10.5 * unit, -10.5 * unit}};

std::vector<Triangle> box(const Vector3& size, const Vector3& corner = {}) {
  std::vector<Triangle> triangles;
  for (int face = 0; face < face_count; ++face) {
    const auto point = [&](double a, double b) {
      if (!is_high(face)) std::swap(a, b);
      Vector3 at{is_high(face) ? 1.0 : 0.0, a, b};
      std::rotate(at.rbegin(), at.rbegin() + axis_of(face), at.rend());
      return at;
    };
    triangles.push_back({point(0, 0), point(1, 0), point(1, 1)});
    triangles.push_back({point(0, 0), point(1, 1), point(0, 1)});
  }
  place(triangles, {size, {}, corner});
  return triangles;
}

// As an STL file would store it.
Mesh mesh_of(std::vector<Triangle> triangles) {
  for (Triangle& triangle : triangles) {
    for (Vector3& corner : triangle) {
      for (double& part : corner) part = static_cast<double>(static_cast<float>(part * unit));
    }
  }
  return {triangles, grid};
}

Labels labels_of(const std::vector<Triangle>& triangles) {
  return {grid, std::array{Shape{std::make_shared<const Mesh>(mesh_of(triangles))}}};
}

std::vector<Triangle> joined(std::vector<Triangle> a, const std::vector<Triangle>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

TEST(Mesh, ABoxWithFacesOnCellCentresHasItsVolume) {
  EXPECT_EQ(labels_of(box({4, 4, 4}, {-3, -2, 1})).cells_with(1), 64);
  EXPECT_EQ(labels_of(box({40, 5, 3}, {-20, -2, 1})).cells_with(1), 21 * 15);
}

TEST(Mesh, AnOctahedronWithEdgesAndCornersOnCellCentresIsRightInEveryCell) {
  std::vector<Triangle> triangles;
  visit_cells({{}, {2, 2, 2}}, [&](const Index3& octant) {
    const auto tip = [&](int axis) { return octant[axis] == 0 ? -7.0 : 7.0; };
    triangles.push_back({Vector3{tip(0), 0, 0}, Vector3{0, tip(1), 0}, Vector3{0, 0, tip(2)}});
  });
  const Labels labels = labels_of(triangles);
  visit_cells(grid.domain(), [&](const Index3& cell) {
    const auto distance = [&](int axis, double hair) {
      return std::abs(static_cast<double>(cell[axis] - 10) + hair);
    };
    const double sum = distance(0, 1e-2) + distance(1, 1e-4) + distance(2, 1e-6);
    ASSERT_EQ(labels(cell), sum < 7 ? 1 : 0);
  });
}

TEST(Mesh, OverlappingSolidsUniteAndAnInwardShellIsACavity) {
  EXPECT_EQ(labels_of(joined(box({4, 4, 4}), box({4, 4, 4}, {2, 2, 2}))).cells_with(1), 120);
  EXPECT_EQ(labels_of(joined(box({6, 6, 6}), box({-2, 2, 2}, {4, 2, 2}))).cells_with(1), 208);
}

TEST(Mesh, AnUntidyBoxIsMendedAndItsHoleFound) {
  std::vector<Triangle> triangles = box({6, 5, 4}, {-2.5, -2.5, -2.5});
  triangles.resize(10);
  std::swap(triangles[3][0], triangles[3][1]);
  triangles.push_back(triangles[0]);
  EXPECT_EQ(labels_of(triangles).cells_with(1), 120);
  const Mesh mesh = mesh_of(triangles);
  EXPECT_EQ(mesh.findings().repeated, 1);
  EXPECT_EQ(mesh.findings().flipped, 1);
  ASSERT_EQ(mesh.findings().open.rims.size(), 1);
  const Rim& rim = mesh.findings().open.rims[0];
  EXPECT_NEAR(rim.area / unit / unit, 30, 1e-2);
  EXPECT_NEAR(rim.centre[2] / unit, 1.5, 1e-3);
  EXPECT_NEAR(rim.normal[2], 1, 1e-9);
  EXPECT_TRUE(mesh.with_lids(std::array{0}).is_closed());
}

// Enough triangles for several threads to sort their edges and build their tree.
TEST(LargeMesh, OfManyBoxesWithAFlippedFacetInEachIsMended) {
  std::vector<Triangle> triangles;
  visit_cells({{-9, -9, -9}, {9, 9, 9}}, [&](const Index3& at) {
    std::vector<Triangle> one = box({0.5, 0.5, 0.5}, minus(as_vector(at), {0.25, 0.25, 0.25}));
    std::swap(one[0][0], one[0][1]);
    triangles.insert(triangles.end(), one.begin(), one.end());
  });
  const Shape shape{std::make_shared<const Mesh>(mesh_of(triangles))};
  EXPECT_EQ(shape.mesh()->findings().flipped, 18 * 18 * 18);
  EXPECT_TRUE(shape.mesh()->is_closed());
  EXPECT_EQ(Labels(grid, std::array{shape}).cells_with(1), 18 * 18 * 18);
}

TEST(Mesh, ATurnedBoxLandsWhereItShould) {
  std::vector<Triangle> triangles = box({5, 3, 2});
  place(triangles, {{1, 1, 1}, {90, 0, 90}, {1, 0, 0}});
  const Labels labels = labels_of(triangles);
  EXPECT_EQ(labels.cells_with(1), 30);
  EXPECT_EQ(labels({12, 14, 12}), 1);
}

TEST(Mesh, GivesExactWallDistances) {
  const Mesh mesh = mesh_of(box({4, 4, 4}, {0.25, 0, 0}));
  EXPECT_NEAR(mesh.first_hit({0, unit, unit}, {unit, 2 * unit, 2 * unit}).value_or(0), 0.25, 1e-9);
  EXPECT_FALSE(mesh.first_hit({-unit, unit, unit}, {0, unit, unit}));
}

TEST(Mesh, KnowsOfHolesAndThinParts) {
  std::vector<Triangle> triangles = box({4, 4, 4});
  EXPECT_EQ(mesh_of(triangles).edges().open_edges, 0);
  EXPECT_FALSE(mesh_of(joined(triangles, box({4, 4, 4}, {4.3, 0, 0}))).thin_part());
  const auto thin = mesh_of(joined(triangles, box({4, 4, 0.5}, {-6, 0, 0}))).thin_part();
  EXPECT_NEAR(thin.value_or(ThinPart{}).share_of_area, 32.0 / 136, 1e-3);
  triangles.pop_back();
  EXPECT_EQ(mesh_of(triangles).edges().open_edges, 3);
}

}  // namespace
}  // namespace kernos::geometry
