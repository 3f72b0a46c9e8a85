#include "diffusion/reference.hpp"
#include "kernos/core/hash.hpp"

namespace kernos::diffusion {
namespace {

Settings two_phases(const Index3& cells, bool is_periodic, double second,
                    const std::function<bool(const Index3&)>& is_second) {
  Settings settings;
  settings.grid = {.cells = cells, .periodic = {is_periodic, is_periodic, is_periodic}};
  settings.method = Method::effective;
  settings.medium.materials.push_back({.conductivity = {second, second, second}});
  set_labels(settings, 2, is_second);
  return settings;
}

Outcome along(Settings settings, int axis) {
  settings.effective_axes = {axis};
  return run_for(settings, 1)->outcome();
}

Vector3 column(const Settings& settings, int axis) {
  return along(settings, axis).transport.value().conductivity;
}

TEST(EffectiveTransport, OpenSpaceGivesExactlyItsOwnConductivity) {
  for (const Index3& cells : {Index3{1, 1, 1}, Index3{2, 3, 7}, Index3{37, 64, 5}}) {
    for (const Sides sides : {Sides::closed, Sides::periodic}) {
      Settings settings = make_case(cells, sides);
      settings.method = Method::effective;
      settings.medium.materials[0].conductivity = {0.3, 0.7, 1e-9};
      for (int axis = 0; axis < 3; ++axis)
        EXPECT_EQ(column(settings, axis)[axis], settings.medium.materials[0].conductivity[axis]);
    }
  }
}

TEST(EffectiveTransport, LayersAddInSeriesAndInParallel) {
  for (const bool is_periodic : {false, true}) {
    for (const double second : {1e-6, 10.0, 1e6}) {
      Settings settings = two_phases({15, 21, 9}, is_periodic, second,
                                     [](const Index3& cell) { return cell[1] % 7 < 3; });
      settings.grid.spacing = {1, 0.3, 2};
      EXPECT_NEAR(column(settings, 0)[0] / ((4 + 3 * second) / 7), 1, 1e-10);
      EXPECT_NEAR(column(settings, 1)[1] / (7 / (4 + 3 / second)), 1, 1e-10);
    }
  }
}

TEST(EffectiveTransport, SlantedChannelsGiveTheirFullTensor) {
  // One staircase of 16 cells winds once round x and y, so a gradient along either drives it.
  Settings settings = two_phases(
      {8, 8, 1}, true, 0, [](const Index3& cell) { return (cell[0] - cell[1] + 8) % 8 > 1; });
  settings.grid.spacing = {1, 2, 1};
  const double current = 1.0 / (8 * (0.5 + 2));
  EXPECT_TRUE(test::all_close(std::vector{column(settings, 0)[0], column(settings, 0)[1],
                                          column(settings, 1)[0], column(settings, 1)[1]},
                              {current / 2, current, current, 2 * current}, 1e-9));
}

TEST(EffectiveTransport, TouchingBothFacesIsNotEnoughOnAPeriodicAxis) {
  const auto is_wall = [](const Index3& cell) {
    return !(cell[1] == 1 && cell[0] < 5) && !(cell[1] == 2 && cell[0] >= 4);
  };
  EXPECT_TRUE(along(two_phases({9, 5, 3}, false, 0, is_wall), 0).transport.value().percolates);
  for (const auto& [is_periodic, axis] : {std::pair{true, 0}, {true, 1}, {false, 1}}) {
    const Transport blocked =
        along(two_phases({9, 5, 3}, is_periodic, 0, is_wall), axis).transport.value();
    EXPECT_FALSE(blocked.percolates);
    EXPECT_EQ(blocked.conductivity, Vector3{});
  }
}

std::int64_t iterations_on_grains(std::int64_t side, double conductivity) {
  const double spacing = 1 / static_cast<double>(side);
  Settings settings;
  settings.grid = {.cells = {side, side, side}, .spacing = {spacing, spacing, spacing}};
  settings.method = Method::effective;
  settings.medium.materials.push_back({.conductivity = {conductivity, conductivity, conductivity}});
  std::vector<geometry::Sphere> spheres(120);
  for (std::size_t k = 0; k < 3 * spheres.size(); ++k) {
    spheres[k / 3].centre[k % 3] = static_cast<double>(random_bits(3, k) % 1000) / 1000;
    spheres[k / 3].radius = 0.1;
  }
  settings.medium.labels = std::make_shared<const geometry::Labels>(
      settings.grid, std::vector<geometry::Shape>{
                         {std::make_shared<const geometry::Packing>(spheres, settings.grid)}});
  const Convergence ending = along(settings, 0).convergence.value();
  EXPECT_LE(ending.imbalance, 1e-7);
  return ending.iterations;
}

TEST(EffectivePhysics, IterationsHardlyGrowWithTheGrid) {
  for (const double conductivity : {0.0, 1e6}) {
    const std::int64_t coarse = iterations_on_grains(32, conductivity);
    EXPECT_LT(coarse, 40);
    EXPECT_LE(2 * iterations_on_grains(96, conductivity), 3 * coarse);
  }
}

}  // namespace
}  // namespace kernos::diffusion
