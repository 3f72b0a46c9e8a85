#include "diffusion/reference.hpp"
#include "kernos/diffusion/probes.hpp"

namespace kernos::diffusion {
namespace {

using test::all_close;

Settings steady_case(const Index3& cells, Sides sides, Mix mix = Mix::uniform) {
  Settings settings = make_case(cells, sides, mix);
  settings.method = Method::steady;
  settings.stopping.tolerance = 1e-12;
  return settings;
}

class SteadyStates : public testing::TestWithParam<std::tuple<Index3, Sides, Mix>> {};

TEST_P(SteadyStates, DoNotChangeUnderTheReference) {
  const auto [cells, sides, mix] = GetParam();
  const Settings settings = steady_case(cells, sides, mix);
  const auto solver = run_for(settings, 1);
  const std::vector<double> rates = rates_of_change(settings, values_of(*solver, settings), 0);
  EXPECT_TRUE(all_close(rates, std::vector<double>(rates.size()), 1e-8));
  EXPECT_LE(solver->outcome().convergence.value().iterations, 80);
}

INSTANTIATE_TEST_SUITE_P(
    Sizes, SteadyStates,
    testing::Combine(testing::Values(Index3{1, 1, 1}, Index3{3, 2, 1}, Index3{37, 29, 23},
                                     Index3{1, 1, 2503}, Index3{130, 64, 1}),
                     testing::Values(Sides::closed, Sides::periodic, Sides::driven),
                     testing::Values(Mix::uniform, Mix::reacting, Mix::fields)));

// Along x: four cells of conductivity 2, then six of 0.5.
Settings layered_wall() {
  Settings settings = steady_case({10, 3, 2}, Sides::closed);
  settings.medium.materials.push_back({.conductivity = {0.5, 9, 9}});
  set_labels(settings, 2, [](const Index3& cell) { return cell[0] >= 4 ? 1 : 0; });
  return settings;
}

TEST(SteadyPhysics, ALayeredWallAddsItsResistances) {
  Settings settings = layered_wall();
  settings.faces[0] = {FaceKind::value, 90};
  settings.faces[1] = {FaceKind::convection, 10, 1};
  const auto solver = run_for(settings, 1);
  // Resistances of 1, 6 and 1 pass a flux of 10.
  const Probes probes(settings, {{0, 2.5, 0.5}, {0.9, 2, 0.3}, {1, 3, 1}, {1.1, 3, 1}, {4, 3, 1}});
  EXPECT_TRUE(all_close(probes.read(*solver), {85, 80.5, 80, 78, 20}, 1e-9));
  const double area = 2.1 * 0.8;
  EXPECT_NEAR(solver->measure(false).face_flows[0], 10 * area, 1e-9);
  EXPECT_NEAR(solver->measure(false).face_flows[1], -10 * area, 1e-9);
  const std::vector<double> flux = test::read_field(solver->flux(), settings.grid.domain());
  for (std::size_t k = 0; k < flux.size(); ++k) ASSERT_NEAR(flux[k], k % 3 == 0 ? 10 : 0, 1e-9);
}

TEST(SteadyPhysics, ProbesInEveryCornerOfALayeredWallGiveItsFacesValues) {
  Settings settings = layered_wall();
  settings.faces[0] = {FaceKind::value, 90};
  settings.faces[1] = {FaceKind::convection, 10, 1};
  std::vector<Vector3> corners;
  std::vector<double> wanted;
  visit_cells({{}, {2, 2, 2}}, [&](const Index3& high) {
    Vector3& corner = corners.emplace_back();
    for (int axis = 0; axis < 3; ++axis)
      corner[axis] = settings.grid.face_position(2 * axis + static_cast<int>(high[axis]));
    wanted.push_back(high[0] == 0 ? 90 : 20);
  });
  EXPECT_TRUE(all_close(Probes(settings, corners).read(*run_for(settings, 1)), wanted, 1e-9));
}

TEST(SteadyPhysics, AHeldRegionHasItsValueUpToItsSurface) {
  Settings settings = layered_wall();
  settings.medium.materials[1].held_value = 7;
  settings.faces[0] = {FaceKind::value, 3};
  const auto solver = run_for(settings, 1);
  const Probes probes(settings, {{0, 3, 1}, {0.9, 3, 1}, {1, 3, 1}, {4, 3, 1}});
  EXPECT_TRUE(all_close(probes.read(*solver), {5, 6.8, 7, 7}, 1e-10));
  EXPECT_NEAR(solver->measure(false).held_flows.at(1), 4 * 2.1 * 0.8, 1e-9);
}

TEST(SteadyPhysics, EachClosedPartEndsWhereTimeWouldTakeIt) {
  Settings settings = steady_case({21, 9, 7}, Sides::closed, Mix::labels);
  set_labels(settings, 3, [](const Index3& cell) {
    return cell[0] % 7 == 3 ? 2 : static_cast<int>(cell[1] % 2);
  });
  settings.faces[0] = {FaceKind::value, 5};
  settings.faces[4] = {FaceKind::flux, 0.25};
  settings.faces[5] = {FaceKind::flux, -0.25};
  const std::vector<double> steady = values_of(*run_for(settings, 1), settings);
  settings.method = Method::implicit_steps;
  settings.dt = 200;
  EXPECT_TRUE(all_close(steady, values_of(*run_for(settings, 60), settings), 1e-8));
}

TEST(SteadyPhysics, SourcesThatCannotBalanceAreFoundPartByPart) {
  Settings settings = steady_case({9, 4, 4}, Sides::closed, Mix::labels);
  set_labels(settings, 3, [](const Index3& cell) { return cell[0] == 4 ? 2 : 0; });
  settings.faces[0] = {FaceKind::value, 0};
  settings.faces[1] = {FaceKind::flux, -2};
  try {
    make_solver(settings);
    FAIL();
  } catch (const Unbalanced& part) {
    EXPECT_EQ(part.cell, (Index3{5, 0, 0}));
    EXPECT_NEAR(part.net, -2 * 2.8 * 1.6, 1e-12);
  }
  settings.medium.materials[0].source = 1 + 1e-9;
  settings.stopping.tolerance = 1e-8;
  const auto solver = run_for(settings, 1);
  // The parabola falls by source * length² / (2 conductivity) = 1.
  const auto readings = Probes(settings, {{1.5, 3, 1}, {3.5, 3, 1}}).read(*solver);
  EXPECT_NEAR(readings[0] - readings[1], 1, 1e-7);
}

TEST(SteadyPhysics, AnAnswerOfZeroIsReached) {
  Settings settings = steady_case({20, 20, 20}, Sides::closed);
  settings.faces[3] = {FaceKind::value, 0};
  EXPECT_TRUE(
      all_close(values_of(*run_for(settings, 1), settings), std::vector<double>(8000), 1e-12));
}

TEST(SteadyPhysics, UnitsAndOffsetsCostNoAccuracy) {
  for (const double unit : {1e-40, 1e40}) {
    Settings settings = steady_case({64, 9, 9}, Sides::closed);
    settings.medium.materials[0].conductivity = {unit, unit, unit};
    settings.stopping = {};
    settings.faces[0] = {FaceKind::value, 1e6};
    settings.faces[1] = {FaceKind::flux, unit / 32};
    EXPECT_NEAR(Probes(settings, {{31, 3, 1}}).read(*run_for(settings, 1))[0], 1e6 + 1, 1e-6);
  }
}

TEST(SteadyPhysics, TooFewIterationsAreAnError) {
  Settings settings = steady_case({37, 29, 23}, Sides::driven);
  settings.stopping.most_iterations = 3;
  EXPECT_THROW(run_for(settings, 1), NotConverged);
}

}  // namespace
}  // namespace kernos::diffusion
