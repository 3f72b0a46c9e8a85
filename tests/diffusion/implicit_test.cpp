#include "diffusion/reference.hpp"
#include "kernos/diffusion/time_step.hpp"

namespace kernos::diffusion {
namespace {

using test::all_close;
using test::formula;

class ImplicitSteps : public testing::TestWithParam<std::tuple<Index3, Sides, Mix>> {};

TEST_P(ImplicitSteps, SolveBackwardEulerAndThenBdf2) {
  const auto [cells, sides, mix] = GetParam();
  Settings settings = make_case(cells, sides, mix);
  settings.method = Method::implicit_steps;
  settings.dt = 8;
  settings.stopping.tolerance = 1e-12;
  const auto solver = make_solver(settings);
  std::vector history(2, initial_values(settings));
  for (int step = 1; step <= 3; ++step) {
    solver->advance(1);
    const std::vector<double> now = values_of(*solver, settings);
    std::vector<double> slopes;
    visit_cells(settings.grid.domain(), [&](const Index3& cell) {
      const std::size_t k = slopes.size();
      const double change =
          step == 1 ? now[k] - history[1][k] : 1.5 * now[k] - 2 * history[1][k] + history[0][k] / 2;
      slopes.push_back(settings.medium.capacity(cell) == 0 ? 0 : change / settings.dt);
    });
    EXPECT_TRUE(all_close(slopes, rates_of_change(settings, now, step * settings.dt), 1e-8));
    history = {history[1], now};
  }
}

INSTANTIATE_TEST_SUITE_P(
    Sizes, ImplicitSteps,
    testing::Combine(testing::Values(Index3{1, 1, 1}, Index3{2, 1, 3}, Index3{31, 14, 17}),
                     testing::Values(Sides::closed, Sides::periodic, Sides::driven),
                     testing::Values(Mix::uniform, Mix::everything, Mix::fields)));

// u = exp(-t) cos(x) sin(y + 1) + x², with conductivity 1 + x, capacity 2 and decay 1/2, and one
// face of each kind.
const std::string exact = "(exp(-t) * cos(x) * sin(y + 1) + x^2)";

Settings manufactured(std::int64_t cells, std::int64_t steps) {
  const std::string mode = "exp(-t) * cos(x) * sin(y + 1)";
  const std::string along_x = "(2 * x - exp(-t) * sin(x) * sin(y + 1))";
  const std::string along_y = "exp(-t) * cos(x) * cos(y + 1)";
  const double spacing = 1 / static_cast<double>(cells);
  Settings settings;
  settings.grid = {
      .dimensions = 2, .cells = {cells, 2 * cells, 1}, .spacing = {spacing, spacing / 2, 1}};
  settings.method = Method::implicit_steps;
  settings.dt = 1 / static_cast<double>(steps);
  settings.stopping.tolerance = 1e-11;
  CellValues conductivity{settings.grid.domain(), 1, {}};
  visit_cells(conductivity.box, [&](const Index3& cell) {
    conductivity.values.push_back(1 + settings.grid.centre(cell)[0]);
  });
  settings.medium.conductivity_field = std::make_shared<const CellValues>(conductivity);
  settings.medium.materials = {{.capacity = 2,
                                .decay = 0.5,
                                .source = formula(exact + " - 2 * " + mode + " - " + along_x +
                                                  " - (1 + x) * (2 - 2 * " + mode + ")"),
                                .takes_conductivity_field = true}};
  settings.initial_value = formula(exact);
  settings.faces = {Face{FaceKind::value, formula(exact)},
                    {FaceKind::convection, formula(exact + " + (1 + x) / 3 * " + along_x), 3},
                    {FaceKind::flux, formula(along_y + " * (-1 - x)")},
                    {FaceKind::value, formula(exact)}};
  return settings;
}

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (std::size_t k = 0; k < a.size(); ++k) largest = std::max(largest, std::abs(a[k] - b[k]));
  return largest;
}

std::vector<double> manufactured_answer(std::int64_t cells, std::int64_t steps) {
  const Settings settings = manufactured(cells, steps);
  return values_of(*run_for(settings, steps), settings);
}

double manufactured_error(std::int64_t cells, std::int64_t steps) {
  const Grid grid = manufactured(cells, steps).grid;
  const Formula answer = formula(exact);
  std::vector<double> wanted;
  visit_cells(grid.domain(),
              [&](const Index3& cell) { wanted.push_back(answer(grid.centre(cell), 1)); });
  return largest_difference(manufactured_answer(cells, steps), wanted);
}

TEST(ImplicitPhysics, AManufacturedSolutionConvergesAtSecondOrderInSpace) {
  const double fine = manufactured_error(32, 200);
  EXPECT_LT(fine, 3e-4);
  EXPECT_NEAR(std::log2(manufactured_error(16, 200) / fine), 2, 0.1);
}

TEST(ImplicitPhysics, AManufacturedSolutionConvergesAtSecondOrderInTime) {
  const std::vector<double> converged = manufactured_answer(8, 2000);
  const double coarse = largest_difference(manufactured_answer(8, 40), converged);
  const double fine = largest_difference(manufactured_answer(8, 80), converged);
  EXPECT_NEAR(std::log2(coarse / fine), 2, 0.1);
}

TEST(ImplicitPhysics, ASharpStartDoesNotRingAtAThousandTimesTheExplicitLimit) {
  Settings settings;
  settings.grid = {.dimensions = 2, .cells = {400, 8, 1}};
  settings.faces[0] = {FaceKind::value, 1};
  settings.dt = 1000 * step_limits(settings).stable;
  settings.method = Method::implicit_steps;
  const auto solver = make_solver(settings);
  std::vector<double> before = initial_values(settings);
  for (int step = 0; step < 20; ++step) {
    solver->advance(1);
    const std::vector<double> now = values_of(*solver, settings);
    for (int x = 0; x < 400; ++x) {
      ASSERT_LE(now[x], x == 0 ? 1 : now[x - 1] + 1e-8);
      ASSERT_GE(now[x], before[x] - 1e-8);
    }
    before = now;
  }
  EXPECT_NEAR(before[50], std::erfc(50.5 / (2 * std::sqrt(20 * settings.dt))), 1e-3);
}

TEST(ImplicitPhysics, AClosedBoxConservesToRoundingWhateverTheTolerance) {
  Settings settings = make_case({23, 19, 17}, Sides::closed, Mix::labels);
  settings.method = Method::implicit_steps;
  settings.dt = 20;
  settings.stopping.tolerance = 1e-4;
  EXPECT_NEAR(
      run_for(settings, 20)->measure(false).stored / run_for(settings, 0)->measure(false).stored, 1,
      1e-13);
}

TEST(ImplicitPhysics, StepsGoOnLongAfterTheFieldHasSettled) {
  for (const double held : {0.0, 300.0}) {
    Settings settings = make_case({9, 7, 7}, Sides::closed);
    settings.faces[0] = {FaceKind::value, held};
    settings.method = Method::implicit_steps;
    settings.dt = 1e6;
    const Measurement last = run_for(settings, 200)->measure(false);
    EXPECT_NEAR(last.min, held, 1e-11);
    EXPECT_NEAR(last.max, held, 1e-11);
  }
}

}  // namespace
}  // namespace kernos::diffusion
