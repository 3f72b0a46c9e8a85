#include <numbers>

#include "diffusion/reference.hpp"
#include "kernos/core/hash.hpp"
#include "kernos/diffusion/probes.hpp"
#include "kernos/diffusion/time_step.hpp"

namespace kernos::diffusion {
namespace {

using test::all_close;
using test::formula;

std::vector<double> reference(const Settings& settings, int steps) {
  const Box domain = settings.grid.domain();
  std::vector<double> values = initial_values(settings);
  for (int step = 0; step < steps; ++step) {
    const std::vector<double> rates = rates_of_change(settings, values, step * settings.dt);
    visit_cells(domain, [&](const Index3& cell) {
      const std::int64_t k = domain.offset_of(cell);
      const auto& held = settings.medium.materials[settings.medium.label(cell)].held_value;
      values[k] = held ? (*held)(settings.grid.centre(cell), (step + 1) * settings.dt)
                       : values[k] + settings.dt * rates[k];
    });
  }
  return values;
}

void expect_reference_steps(Settings settings) {
  const std::vector<double> wanted = reference(settings, 3);
  for (const Precision precision : test::both_precisions) {
    settings.precision = precision;
    const double tolerance = precision == Precision::float32 ? 1e-6 : 1e-14;
    const auto solver = run_for(settings, 3);
    EXPECT_TRUE(all_close(values_of(*solver, settings), wanted, tolerance));
    EXPECT_NEAR(solver->measure(false).min, std::ranges::min(wanted), tolerance);
    EXPECT_NEAR(solver->measure(false).max, std::ranges::max(wanted), tolerance);
  }
}

class DiffusionKernels : public testing::TestWithParam<std::tuple<Index3, Sides>> {};

TEST_P(DiffusionKernels, MatchTheReference) {
  const auto [cells, sides] = GetParam();
  expect_reference_steps(make_case(cells, sides));
}

INSTANTIATE_TEST_SUITE_P(
    Sizes, DiffusionKernels,
    testing::Combine(testing::Values(Index3{1, 1, 1}, Index3{2, 2, 2}, Index3{3, 3, 3},
                                     Index3{9, 7, 7}, Index3{37, 29, 23}, Index3{131, 5, 32},
                                     Index3{1, 1, 67}, Index3{5, 37, 3}, Index3{20011, 1, 1},
                                     Index3{1024, 1024, 1}),
                     testing::Values(Sides::closed, Sides::periodic, Sides::driven, Sides::raw)));

class DiffusionMedia : public testing::TestWithParam<std::tuple<Index3, Sides, Mix>> {};

TEST_P(DiffusionMedia, MatchTheReference) {
  const auto [cells, sides, mix] = GetParam();
  expect_reference_steps(make_case(cells, sides, mix));
}

INSTANTIATE_TEST_SUITE_P(
    Sizes, DiffusionMedia,
    testing::Combine(testing::Values(Index3{2, 1, 3}, Index3{71, 9, 19}, Index3{41, 37, 1}),
                     testing::Values(Sides::closed, Sides::periodic, Sides::driven),
                     testing::Values(Mix::reacting, Mix::phases, Mix::labels, Mix::everything,
                                     Mix::fields)));

TEST(DiffusionMixtures, TooManyNeighbourhoodsForTheTableMatchTheReference) {
  Settings settings = make_case({47, 45, 43}, Sides::driven);
  for (int label = 1; label < 12; ++label)
    settings.medium.materials.push_back({.conductivity = {0.1 * label, 1, 0.5}, .capacity = 3});
  set_labels(settings, 12, [&](const Index3& cell) {
    return static_cast<int>(random_bits(1, settings.grid.domain().offset_of(cell)) % 12);
  });
  expect_reference_steps(settings);
}

TEST(DiffusionMixtures, AHeldOrInsulatingSecondPhaseMatchesTheReference) {
  for (const Material& second : {Material{.held_value = 0.7}, Material{.conductivity = {}}}) {
    Settings settings = make_case({71, 9, 19}, Sides::driven, Mix::phases);
    settings.medium.materials[1] = settings.medium.materials[2] = second;
    expect_reference_steps(settings);
  }
}

class DiffusionPasses : public testing::TestWithParam<std::tuple<Index3, Sides, Mix>> {};

TEST_P(DiffusionPasses, GiveTheBitsOfSingleSteps) {
  const auto [cells, sides, mix] = GetParam();
  Settings settings = make_case(cells, sides, mix);
  // Whatever changes in time would keep the steps apart.
  double number = 0;
  for (Face& face : settings.faces) {
    if (!face.given.is_zero()) face.given = face.given({1, 2, 3}, ++number);
    if (!face.transfer.is_zero())
      face.transfer = cells[0] % 2 == 1 ? number : formula("3 + sin(y)");
  }
  Formula& source = settings.medium.materials[0].source;
  if (!source.is_zero() && (sides == Sides::raw || mix == Mix::fields))
    source = formula("cos(x * y + z)");
  for (const Precision precision : test::both_precisions) {
    settings.precision = precision;
    const auto singly = make_solver(settings);
    for (int step = 0; step < 11; ++step) singly->advance(1);
    EXPECT_TRUE(
        all_close(values_of(*run_for(settings, 11), settings), values_of(*singly, settings), 0));
  }
}

INSTANTIATE_TEST_SUITE_P(Large, DiffusionPasses,
                         testing::Combine(testing::Values(Index3{121, 97, 131},
                                                          Index3{2100, 23, 67}, Index3{75, 401, 1}),
                                          testing::Values(Sides::closed, Sides::periodic,
                                                          Sides::driven, Sides::raw),
                                          testing::Values(Mix::uniform, Mix::reacting)));
INSTANTIATE_TEST_SUITE_P(LargeMedia, DiffusionPasses,
                         testing::Combine(testing::Values(Index3{121, 97, 99}),
                                          testing::Values(Sides::closed, Sides::periodic,
                                                          Sides::driven),
                                          testing::Values(Mix::phases)));
INSTANTIATE_TEST_SUITE_P(Media, DiffusionPasses,
                         testing::Combine(testing::Values(Index3{19, 13, 141}),
                                          testing::Values(Sides::periodic, Sides::driven),
                                          testing::Values(Mix::phases, Mix::labels, Mix::fields)));

double sine_error(std::int64_t cells) {
  Settings settings;
  settings.grid = {
      .dimensions = 1, .cells = {cells, 1, 1}, .spacing = {1 / static_cast<double>(cells), 1, 1}};
  settings.faces[0].kind = settings.faces[1].kind = FaceKind::value;
  settings.initial_value = formula("sin(pi * x)");
  settings.dt = 0.1 / static_cast<double>(cells * cells);
  return Probes(settings, {{0.5, 0, 0}}).read(*run_for(settings, cells * cells)).at(0) -
         std::exp(-0.1 * std::numbers::pi * std::numbers::pi);
}

TEST(DiffusionPhysics, ASineBetweenColdFacesConvergesAtSecondOrder) {
  EXPECT_LT(std::abs(sine_error(64)), 1e-4);
  EXPECT_NEAR(sine_error(32) / sine_error(64), 4, 0.05);
}

TEST(DiffusionPhysics, AHeatedSlabSettlesOnALineThatProbesFollowToItsFaces) {
  Settings settings = make_case({8, 1, 1}, Sides::closed);
  settings.faces[0] = {FaceKind::flux, 6};
  settings.faces[1] = {FaceKind::value, 20};
  settings.dt = step_limits(settings).default_step();
  const auto readings = Probes(settings, {{-1, 2, 0.3}, {0.3, 2.2, 0.5}, {3, 2.7, 0.7}})
                            .read(*run_for(settings, 4000));
  EXPECT_TRUE(all_close(readings, {32, 28.1, 20}, 1e-10));
}

TEST(DiffusionPhysics, AClosedBoxKeepsItsTotalInSinglePrecision) {
  Settings settings = make_case({9, 7, 7}, Sides::closed);
  settings.precision = Precision::float32;
  const double total = run_for(settings, 0)->measure(false).total;
  EXPECT_NEAR(run_for(settings, 5000)->measure(false).total / total, 1, 1e-6);
}

TEST(DiffusionStep, TheDefaultNeverOvershootsAndTheLimitIsSharp) {
  Settings settings = make_case({8, 8, 8}, Sides::closed);
  settings.faces.fill({FaceKind::value, 0});
  settings.initial_value = formula("x < -0.5 && y < 2.7 && z < 0.7");
  settings.dt = step_limits(settings).default_step();
  EXPECT_GE(run_for(settings, 1)->measure(false).min, 0);
  settings.dt = step_limits(settings).stable;
  EXPECT_LT(run_for(settings, 1000)->measure(false).max, 1);
  settings.dt *= 1.01;
  EXPECT_GT(run_for(settings, 1000)->measure(false).max, 1);
}

TEST(DiffusionStep, TheLimitsHoldInEveryMedium) {
  for (const Mix mix : {Mix::labels, Mix::fields}) {
    Settings settings = make_case({13, 9, 8}, Sides::closed, mix);
    for (Material& material : settings.medium.materials) material.source = 0;
    settings.faces[1] = {FaceKind::convection, 0.5, 40};
    settings.initial_value = formula("sin(40 * x + 50 * y + 60 * z) > 0");
    settings.dt = step_limits(settings).monotone;
    EXPECT_GE(run_for(settings, 1)->measure(false).min, -1e-15);
    settings.dt = step_limits(settings).stable;
    EXPECT_LT(run_for(settings, 2000)->measure(false).max, 2);
    settings.dt *= 2;
    const Measurement unstable = run_for(settings, 2000)->measure(false);
    EXPECT_TRUE(unstable.diverged_cell || unstable.max > 2);
  }
}

TEST(DiffusionPhysics, WhatIsStoredChangesByWhatTheFacesPass) {
  Settings settings = make_case({13, 9, 8}, Sides::driven, Mix::labels);
  const auto solver = make_solver(settings);
  double expected = solver->measure(false).stored;
  for (int step = 0; step < 50; ++step) {
    for (const double flow : solver->measure(false).face_flows) expected += flow * settings.dt;
    solver->advance(1);
  }
  EXPECT_NEAR(solver->measure(false).stored / expected, 1, 1e-14);
}

}  // namespace
}  // namespace kernos::diffusion
