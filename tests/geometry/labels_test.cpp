#include "kernos/geometry/labels.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace kernos::geometry {
namespace {

constexpr Grid unit_cube{.cells = {100, 100, 100}, .spacing = {0.01, 0.01, 0.01}};

double volume_of(const Shape& shape) {
  return static_cast<double>(Labels(unit_cube, std::array{shape}).cells_with(1)) * 1e-6;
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
  const Labels labels(unit_cube, std::array<Shape, 2>{Block{{0, 0, 0}, {0.5, 1, 1}},
                                                      Block{{0.4, 0, 0}, {0.7, 1, 1}}});
  EXPECT_EQ(labels.cells_with(0), 300000);
  EXPECT_EQ(labels.cells_with(1), 400000);
  EXPECT_EQ(labels({45, 3, 3}), 2);
}

TEST(Labels, ASurfaceThroughCellCentresStaysSymmetric) {
  const Labels labels(unit_cube, std::array<Shape, 1>{Sphere{{0.505, 0.505, 0.505}, 0.1}});
  // The integer points within 10 of the origin.
  EXPECT_EQ(labels.cells_with(1), 4169);
}

}  // namespace
}  // namespace kernos::geometry
