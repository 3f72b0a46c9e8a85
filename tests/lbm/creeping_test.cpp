// The creeping-flow solver against steps in time, taken until nothing changes.
#include "kernos/lbm/creeping/solver.hpp"

#include <gtest/gtest.h>

#include "kernos/core/hash.hpp"
#include "support.hpp"

namespace kernos::lbm {
namespace {

struct Rubble {
  Index3 cells;
  std::array<bool, 3> periodic;
  int axis;
};

// Random voxels. With `mirrored`, the mirror image follows along the axis, which is then periodic.
Settings rubble_in(const Rubble& rubble, bool mirrored) {
  Index3 cells = rubble.cells;
  if (mirrored) cells[rubble.axis] *= 2;
  Settings settings = lattice_box(cells, 1);
  settings.grid.periodic = rubble.periodic;
  settings.grid.periodic[rubble.axis] = rubble.periodic[rubble.axis] || mirrored;
  geometry::Voxels voxels{settings.grid.domain(), {}};
  visit_cells(voxels.box, [&](Index3 cell) {
    std::int64_t& along = cell[rubble.axis];
    along = std::min(along, 2 * rubble.cells[rubble.axis] - 1 - along);
    const bool is_solid = random_bits(5, Box{{}, rubble.cells}.offset_of(cell)) % 100 < 25;
    voxels.chosen.push_back(is_solid ? 1 : 0);
  });
  settings.bodies.push_back({{std::make_shared<const geometry::Voxels>(std::move(voxels))}});
  return settings;
}

class CreepingFlow : public testing::TestWithParam<Rubble> {};

TEST_P(CreepingFlow, IsWhereStepsComeToRest) {
  const Rubble& rubble = GetParam();
  const int axis = rubble.axis;
  Settings marched = rubble_in(rubble, !rubble.periodic[axis]);
  constexpr double push = 1e-9;
  marched.acceleration[axis] = push;
  const std::unique_ptr<Solver> steps = run_for(marched, 3000);
  const Box box{{}, rubble.cells};
  // The mean of two steps is free of the staggered momentum.
  std::vector<double> wanted = velocities(*steps, box);
  steps->advance(1);
  std::ranges::transform(wanted, velocities(*steps, box), wanted.begin(), std::plus{});
  double mean = 0;
  for (std::size_t k = axis; k < wanted.size(); k += 3)
    mean += wanted[k] / static_cast<double>(box.size());
  ASSERT_GT(mean, 0);

  for (const Precision precision : {Precision::float64, Precision::float32}) {
    Settings settings = rubble_in(rubble, false);
    settings.precision = precision;
    const Sample sample(settings);
    const std::unique_ptr<CreepingSolver> solver = make_creeping_solver(sample);
    const Seepage seepage = solver->solve(axis, {.tolerance = 1e-10});
    EXPECT_LT(seepage.error, 1e-10);
    EXPECT_NEAR(seepage.permeability[axis] / (marched.viscosity * mean / 2 / push), 1, 1e-6);
    const std::vector<double> found = test::read_field(solver->fields().at(0), box);
    for (std::size_t k = 0; k < found.size(); ++k)
      ASSERT_NEAR(found[k], wanted[k] / mean, 1e-3) << "entry " << k;
  }
}

INSTANTIATE_TEST_SUITE_P(Rubbles, CreepingFlow,
                         testing::Values(Rubble{{7, 6, 5}, {}, 0}, Rubble{{5, 7, 6}, {true}, 1},
                                         Rubble{{6, 5, 7}, {false, true}, 2},
                                         Rubble{{7, 5, 6}, {true, true, true}, 0},
                                         Rubble{{2, 5, 6}, {true, false, true}, 0},
                                         Rubble{{1, 6, 5}, {}, 0}, Rubble{{9, 8, 1}, {}, 1},
                                         Rubble{{9, 8, 1}, {true, true}, 0}));

}  // namespace
}  // namespace kernos::lbm
