#include "kernos/core/interpolation.hpp"

#include <gtest/gtest.h>

namespace kernos {
namespace {

template <class Field>
std::optional<double> interpolate(const Grid& grid, const Vector3& point, const Field& field,
                                  const EdgeValues& edges = {}) {
  const Interpolation probe(grid, point);
  std::vector<std::optional<double>> values;
  for (const Index3& cell : probe.cells()) values.push_back(field(grid.centre(cell)));
  return probe(values, edges);
}

TEST(Interpolation, IsExactForALinearFieldUpToTheCorners) {
  const Grid grid{.cells = {5, 4, 3}, .spacing = {0.5, 2, 1}, .origin = {-1, 3, 0}};
  const auto field = [](const Vector3& at) { return 1 + 2 * at[0] - 3 * at[1] + 5 * at[2]; };
  for (const Vector3& at : {Vector3{0.1, 6.3, 1.7}, {-1, 3, 0}, {1.5, 11, 3}, {1.4, 4, 0.5}}) {
    EXPECT_NEAR(interpolate(grid, at, field).value_or(0), field(at), 1e-13);
  }
}

TEST(Interpolation, MeetsTheValueOnAFace) {
  const Grid grid{.dimensions = 1, .cells = {4, 1, 1}};
  EdgeValues edges;
  edges.faces[0] = FaceValue{0, 10};
  const auto field = [](const Vector3& /*at*/) { return 2.0; };
  EXPECT_EQ(interpolate(grid, {0, 0, 0}, field, edges), 10);
  EXPECT_EQ(interpolate(grid, {0.25, 0, 0}, field, edges), 6);
}

TEST(Interpolation, WrapsAroundAPeriodicFace) {
  const Grid grid{.dimensions = 1, .cells = {4, 1, 1}, .periodic = {true, false, false}};
  EXPECT_EQ(interpolate(grid, {4, 0, 0}, [](const Vector3& at) { return at[0]; }), 2);
}

TEST(Interpolation, ContinuesToABodyAndGivesNothingInside) {
  const Grid grid{.dimensions = 2, .cells = {10, 5, 1}};
  const auto field = [](const Vector3& at) {
    return at[0] < 5 ? std::optional(at[0]) : std::nullopt;
  };
  EXPECT_EQ(interpolate(grid, {5, 2.25, 0}, field), 5);
  EXPECT_EQ(interpolate(grid, {5, 2.25, 0}, field, {{}, 0.0}), 0);
  EXPECT_EQ(interpolate(grid, {7, 2.25, 0}, field), std::nullopt);
}

}  // namespace
}  // namespace kernos
