#include <numbers>

#include "diffusion/reference.hpp"
#include "kernos/core/hash.hpp"
#include "kernos/diffusion/time_step.hpp"

namespace kernos::diffusion {
namespace {

using test::formula;

double wave_error(std::int64_t cells) {
  Settings settings;
  const double spacing = 1 / static_cast<double>(cells);
  settings.grid = {.dimensions = 2,
                   .cells = {cells, cells, 1},
                   .spacing = {spacing, spacing, 1},
                   .periodic = {true, true, false}};
  settings.medium.materials[0].conductivity = {0.002, 0.002, 0.002};
  settings.advection.emplace().velocity = {1, -0.5, 0};
  const Formula exact = formula("exp(-0.016 * pi^2 * t) * sin(2 * pi * (x + y - t / 2))");
  settings.initial_value = exact;
  settings.dt = spacing / 5;
  const std::vector<double> values = values_of(*run_for(settings, 5 * cells), settings);
  double error = 0;
  visit_cells(settings.grid.domain(), [&](const Index3& cell) {
    error += std::abs(values[settings.grid.owned.offset_of(cell)] -
                      exact(settings.grid.centre(cell), 1));
  });
  return error * spacing * spacing;
}

TEST(AdvectionPhysics, AnObliqueWaveConvergesAtSecondOrder) {
  const double fine = wave_error(64);
  EXPECT_LT(fine, 3e-3);
  EXPECT_GT(wave_error(32) / fine, 3.5);
}

// A flow with much divergence, through grains that leave dead ends and closed pores.
Settings rough_flow(const Index3& cells, Sides sides) {
  Settings settings = make_case(cells, sides);
  settings.medium.materials = {{.conductivity = {0.01, 0.02, 0.03}, .capacity = 4},
                               {.conductivity = {}, .initial_value = 7}};
  set_labels(settings, 2, [&](const Index3& cell) {
    return random_bits(3, settings.grid.domain().offset_of(cell)) % 10 < 4 ? 1 : 0;
  });
  settings.advection.emplace().velocity = {formula("1 + sin(x * y)"), formula("cos(x + z)"),
                                           formula("sin(3 * y)")};
  settings.initial_value = formula("sin(40 * x + 50 * y + 60 * z) > 0");
  settings.dt = step_limits(settings).monotone;
  return settings;
}

class RoughFlow : public testing::TestWithParam<std::tuple<Index3, Sides>> {
 protected:
  Settings settings_ = rough_flow(std::get<0>(GetParam()), std::get<1>(GetParam()));
};

TEST_P(RoughFlow, ConservesKeepsItsBoundsAndPassesNoWall) {
  for (const Precision precision : test::both_precisions) {
    settings_.precision = precision;
    const double tolerance = precision == Precision::float32 ? 1e-6 : 1e-11;
    const auto solver = make_solver(settings_);
    const Measurement start = solver->measure(false);
    solver->advance(200);
    EXPECT_NEAR(solver->measure(false).stored / start.stored, 1, tolerance);
    const std::vector<double> values = values_of(*solver, settings_);
    visit_cells(settings_.grid.domain(), [&](const Index3& cell) {
      const double value = values[settings_.grid.domain().offset_of(cell)];
      const bool is_solid = settings_.medium.label(cell) != 0;
      ASSERT_TRUE(is_solid ? value == 7 : -tolerance <= value && value <= 1 + tolerance) << value;
    });
  }
}

TEST_P(RoughFlow, LeavesAUniformFieldUniform) {
  settings_.initial_value = 7;
  settings_.grid.periodic[0] = false;
  settings_.faces[0] = {FaceKind::inflow, 7};
  settings_.faces[1] = {FaceKind::outflow};
  const Measurement measured = run_for(settings_, 50)->measure(false);
  EXPECT_EQ(measured.min, 7);
  EXPECT_EQ(measured.max, 7);
  EXPECT_NEAR(measured.carried[0].discharge, -measured.carried[1].discharge, 1e-9);
}

// A source that is a formula takes the kernel for any medium, which must round like the others.
TEST_P(RoughFlow, HasTheSameBitsInAnyMedium) {
  settings_.grid.periodic[1] = false;
  settings_.faces[2] = {FaceKind::value, 3};
  settings_.medium.materials[0].decay = 0.1;
  for (const bool has_grains : {true, false}) {
    if (!has_grains) {
      settings_.medium.materials.pop_back();
      settings_.medium.labels = nullptr;
    }
    for (const Precision precision : test::both_precisions) {
      settings_.precision = precision;
      settings_.medium.materials[0].source = 0.5;
      const std::vector<double> wanted = values_of(*run_for(settings_, 5), settings_);
      settings_.medium.materials[0].source = formula("x < 1e9 ? 0.5 : 0");
      EXPECT_TRUE(test::all_close(values_of(*run_for(settings_, 5), settings_), wanted, 0));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Sizes, RoughFlow,
                         testing::Combine(testing::Values(Index3{2, 2, 2}, Index3{9, 7, 7},
                                                          Index3{37, 41, 1}, Index3{23, 19, 17}),
                                          testing::Values(Sides::closed, Sides::periodic)));

// Ogata and Banks's solution for a value that is held at the inlet.
double front_error(std::int64_t cells, int direction) {
  Settings settings;
  settings.grid = {.dimensions = 1,
                   .cells = {cells, 1, 1},
                   .spacing = {2 / static_cast<double>(cells), 1, 1},
                   .origin = {direction > 0 ? 0.0 : -2, 0, 0}};
  settings.medium.materials = {{.conductivity = {0.06, 0, 0}, .capacity = 3}};
  settings.advection.emplace().velocity[0] = direction;
  settings.faces[direction > 0 ? 0 : 1] = {FaceKind::value, 1};
  settings.faces[direction > 0 ? 1 : 0] = {FaceKind::outflow};
  settings.dt = 8e-5;
  const Formula exact = formula(
      "(erfc((abs(x) - t) / sqrt(0.08 * t)) + exp(50 * abs(x)) * erfc((abs(x) + t) / "
      "sqrt(0.08 * t))) / 2");
  const std::vector<double> values = values_of(*run_for(settings, 12500), settings);
  double error = 0;
  for (std::int64_t x = 0; x < cells; ++x)
    error = std::max(error, std::abs(values[x] - exact(settings.grid.centre({x, 0, 0}), 1)));
  return error;
}

TEST(AdvectionPhysics, AFrontFromAnInletConvergesAtSecondOrder) {
  const double coarse = front_error(400, 1);
  EXPECT_NEAR(std::log2(coarse / front_error(800, 1)), 2, 0.25);
  EXPECT_NEAR(front_error(400, -1), coarse, 1e-12);
}

}  // namespace
}  // namespace kernos::diffusion
