// What is particular to stored moments. solver_test.cpp sets them against the reference too.
#include <gmock/gmock.h>

#include "lbm/awkward_flows.hpp"

namespace kernos::lbm {
namespace {

using test::all_close;

// The same scheme in stored populations: its fields of the fluid start out uniform.
Settings in_populations(Settings settings) {
  settings.varies_by_cell = true;
  return settings;
}

// Layers that cross each other, and reach bodies and every other kind of face.
Settings absorbing_case(Surroundings surroundings) {
  Settings settings = with_cumulants(make_case({{41, 15, 9}, 3}, surroundings));
  settings.smagorinsky = 0.2;
  for (int face = 0; face < face_count; ++face) {
    if (settings.faces[face].kind == FaceKind::pressure)
      settings.faces[face].absorbing_cells = settings.grid.cells[axis_of(face)] / 2;
  }
  return settings;
}

std::vector<double> fluid_populations(Solver& solver, const Settings& settings) {
  const Box domain = settings.grid.domain();
  std::vector<double> values = test::read_field(solver.state().at(0), domain);
  const geometry::Labels labels(settings.grid, settings.shapes());
  visit_cells(domain, [&](const Index3& cell) {
    if (labels(cell) != 0) std::fill_n(&values[27 * domain.offset_of(cell)], 27, 0);
  });
  return values;
}

class StoredMoments : public testing::TestWithParam<Surroundings> {
 protected:
  Settings settings_ = absorbing_case(GetParam());
  Box domain_ = settings_.grid.domain();
};

TEST_P(StoredMoments, MatchTheReferenceOverSeveralTiles) {
  for (const Index3& cells : {Index3{35, 27, 3}, Index3{5, 3, 140}})
    expect_agreement(with_cumulants(make_case({cells, 3}, GetParam())), 3);
}

TEST_P(StoredMoments, AbsorbLikeStoredPopulationsAndGiveTheSameOnes) {
  ASSERT_TRUE(settings_.stores_moments());
  ASSERT_FALSE(in_populations(settings_).stores_moments());
  for (const int steps : {0, 1, 8}) {
    const auto moments = run_for(settings_, steps);
    const auto populations = run_for(in_populations(settings_), steps);
    EXPECT_TRUE(all_close(velocities(*moments, domain_), velocities(*populations, domain_), 1e-14));
    // Later, stored populations count a layer's damping as a force on the bodies in it.
    if (steps == 0) {
      EXPECT_TRUE(all_close(forces(moments->loads()), forces(populations->loads()), 1e-12));
    }
    EXPECT_TRUE(all_close(fluid_populations(*moments, settings_),
                          fluid_populations(*populations, settings_), 1e-14));
  }
}

TEST_P(StoredMoments, ResumeBitForBitWithAbsorbers) { expect_resuming(settings_, settings_); }

TEST_P(StoredMoments, GoOnFromPopulationsAlone) {
  const auto giver = run_for(in_populations(settings_), 3);
  const auto taker = run_for(settings_, 0);
  taker->resume_at(3);
  for (const FieldAccess& to : taker->state()) {
    for (const FieldAccess& from : giver->state()) {
      if (from.name == to.name) test::copy_field(from, to, domain_);
    }
  }
  EXPECT_EQ(fluid_populations(*taker, settings_), fluid_populations(*giver, settings_));
  giver->advance(4);
  taker->advance(4);
  EXPECT_TRUE(all_close(velocities(*taker, domain_), velocities(*giver, domain_), 1e-14));
}

INSTANTIATE_TEST_SUITE_P(Faces, StoredMoments,
                         testing::Values(Surroundings::periodic, Surroundings::channel,
                                         Surroundings::open, Surroundings::periodic_lid,
                                         Surroundings::slip));

TEST(RestoredMoments, HavePopulationsOnlyAfterAStep) {
  const Settings settings = absorbing_case(Surroundings::periodic);
  const auto unbroken = run_for(settings, 2);
  const auto restored = run_for(settings, 0);
  restored->resume_at(2);
  test::copy_field(unbroken->state().at(1), restored->state().at(1), settings.grid.domain());
  EXPECT_THAT(test::input_error_of([&] { fluid_populations(*restored, settings); }),
              testing::HasSubstr("only after its next step"));
  unbroken->advance(1);
  restored->advance(1);
  EXPECT_EQ(fluid_populations(*restored, settings), fluid_populations(*unbroken, settings));
}

TEST(FlowMemory, CumulantSingleStaysUnder76BytesACell) {
  Settings settings = with_cumulants(make_case({{256, 256, 256}, 3}, Surroundings::periodic));
  settings.precision = Precision::float32;
  EXPECT_LT(memory_needed(settings) / (256 * 256 * 256), 76);
}

}  // namespace
}  // namespace kernos::lbm
