#include "kernos/diffusion/solver.hpp"

#include <numbers>

#include "kernos/diffusion/probes.hpp"
#include "kernos/diffusion/scheme.hpp"
#include "support.hpp"

namespace kernos::diffusion {
namespace {

using test::all_close;
using test::formula;

// The value beyond a face, or in the neighbouring cell.
double neighbour(const Settings& settings, const std::vector<double>& now, const Index3& cell,
                 int face, double time) {
  const Grid& grid = settings.grid;
  const int axis = axis_of(face);
  Index3 other = cell;
  other[axis] += is_high(face) ? 1 : -1;
  other = grid.wrapped(other);
  if (grid.domain().contains(other)) return now[grid.domain().offset_of(other)];
  Vector3 at = grid.centre(cell);
  at[axis] = grid.face_position(face);
  const double given = settings.faces[face].given(at, time);
  const double inside = now[grid.domain().offset_of(cell)];
  if (settings.faces[face].kind == FaceKind::value) return 2 * given - inside;
  return inside + given * grid.spacing[axis] / settings.conductivity[axis];
}

std::vector<double> reference(const Settings& settings, int steps) {
  const Grid& grid = settings.grid;
  Weights weights;
  for (int face = 0; face < face_count; ++face) {
    const int axis = axis_of(face);
    weights.neighbours[face] = settings.dt * settings.conductivity[axis] / settings.capacity /
                               (grid.spacing[axis] * grid.spacing[axis]);
    weights.centre -= weights.neighbours[face];
  }
  weights = settings.raw_weights.value_or(weights);

  std::vector<double> now;
  visit_cells(grid.domain(), [&](const Index3& cell) {
    now.push_back(settings.initial_value(grid.centre(cell), 0));
  });
  for (int step = 0; step < steps; ++step) {
    std::vector<double> next;
    visit_cells(grid.domain(), [&](const Index3& cell) {
      next.push_back(weights.centre * now[next.size()]);
      for (int face = 0; face < face_count; ++face) {
        next.back() +=
            weights.neighbours[face] * neighbour(settings, now, cell, face, step * settings.dt);
      }
    });
    now = next;
  }
  return now;
}

enum class Faces { closed, periodic, driven, raw };

Settings make_case(const Index3& cells, Faces faces) {
  Settings settings;
  settings.grid = {.cells = cells, .spacing = {0.5, 0.7, 0.4}, .origin = {-1, 2, 0.3}};
  settings.conductivity = {2, 3, 1};
  settings.capacity = 4;
  settings.dt = 0.05;
  settings.initial_value = formula("1 + sin(3 * x + y * z) * cos(5 * y + z)");
  if (faces == Faces::periodic) settings.grid.periodic = {true, true, true};
  if (faces == Faces::raw) settings.raw_weights = {0.3, {0.05, 0.1, 0.15, 0.2, 0.08, 0.13}};
  if (faces == Faces::driven) {
    const Face held{FaceKind::value, formula("cos(x + 2 * y + 3 * z + 9 * t)")};
    const Face heated{FaceKind::flux, formula("sin(x - y + z - 9 * t)")};
    settings.faces = {held, heated, heated, held, held, held};
  }
  return settings;
}

std::unique_ptr<Solver> run_for(const Settings& settings, std::int64_t steps) {
  std::unique_ptr<Solver> solver = make_solver(settings);
  solver->advance(steps);
  return solver;
}

class DiffusionKernels : public testing::TestWithParam<std::tuple<Index3, Faces>> {};

TEST_P(DiffusionKernels, MatchTheReference) {
  Settings settings = make_case(std::get<0>(GetParam()), std::get<1>(GetParam()));
  const std::vector<double> wanted = reference(settings, 3);
  for (const Precision precision : test::both_precisions) {
    settings.precision = precision;
    const double tolerance = precision == Precision::float32 ? 1e-6 : 1e-14;
    const auto solver = run_for(settings, 3);
    EXPECT_TRUE(
        all_close(test::read_field(solver->state(), settings.grid.domain()), wanted, tolerance));
    EXPECT_NEAR(solver->measure(false).min, std::ranges::min(wanted), tolerance);
    EXPECT_NEAR(solver->measure(false).max, std::ranges::max(wanted), tolerance);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Sizes, DiffusionKernels,
    testing::Combine(testing::Values(Index3{1, 1, 1}, Index3{2, 2, 2}, Index3{3, 3, 3},
                                     Index3{9, 7, 7}, Index3{37, 29, 23}, Index3{131, 5, 32},
                                     Index3{1, 1, 67}, Index3{5, 37, 3}, Index3{20011, 1, 1},
                                     Index3{1024, 1024, 1}),
                     testing::Values(Faces::closed, Faces::periodic, Faces::driven, Faces::raw)));

TEST(DiffusionRanks, TwoBoxesThatSwapGhostsMatchOneBitForBit) {
  for (int axis = 0; axis < 3; ++axis) {
    Settings settings = make_case({11, 13, 19}, Faces::driven);
    const auto whole = run_for(settings, 5);
    std::array grids{settings.grid, settings.grid};
    grids[0].owned.high[axis] = grids[1].owned.low[axis] = 4;
    std::vector<std::unique_ptr<Solver>> ranks;
    for (const Grid& grid : grids) {
      settings.grid = grid;
      ranks.push_back(make_solver(settings));
    }
    for (int step = 0; step < 5; ++step) {
      for (const auto& rank : ranks) rank->advance(1);
      test::copy_field(ranks[0]->state(), ranks[1]->state(), grids[0].layer_on(2 * axis + 1));
      test::copy_field(ranks[1]->state(), ranks[0]->state(), grids[1].layer_on(2 * axis));
    }
    for (int rank = 0; rank < 2; ++rank) {
      EXPECT_TRUE(all_close(test::read_field(ranks[rank]->state(), grids[rank].owned),
                            test::read_field(whole->state(), grids[rank].owned), 0));
    }
  }
}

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
  Settings settings = make_case({8, 1, 1}, Faces::closed);
  settings.faces[0] = {FaceKind::flux, 6};
  settings.faces[1] = {FaceKind::value, 20};
  settings.dt = default_step(settings);
  const auto readings = Probes(settings, {{-1, 2, 0.3}, {0.3, 2.2, 0.5}, {3, 2.7, 0.7}})
                            .read(*run_for(settings, 4000));
  EXPECT_TRUE(all_close(readings, {32, 28.1, 20}, 1e-10));
}

TEST(DiffusionPhysics, AClosedBoxKeepsItsTotalInSinglePrecision) {
  Settings settings = make_case({9, 7, 7}, Faces::closed);
  settings.precision = Precision::float32;
  const double total = run_for(settings, 0)->measure(false).total;
  EXPECT_NEAR(run_for(settings, 5000)->measure(false).total / total, 1, 1e-6);
}

TEST(DiffusionStep, TheDefaultNeverOvershootsAndTheLimitIsSharp) {
  Settings settings = make_case({8, 8, 8}, Faces::closed);
  settings.faces.fill({FaceKind::value, 0});
  settings.initial_value = formula("x < -0.5 && y < 2.7 && z < 0.7");
  settings.dt = default_step(settings);
  EXPECT_GE(run_for(settings, 1)->measure(false).min, 0);
  settings.dt = stable_limit(settings);
  EXPECT_LT(run_for(settings, 1000)->measure(false).max, 1);
  settings.dt *= 1.01;
  EXPECT_GT(run_for(settings, 1000)->measure(false).max, 1);
}

}  // namespace
}  // namespace kernos::diffusion
