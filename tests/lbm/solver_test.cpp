// The tuned kernels against the plain reference, on awkward sizes.
#include "lbm/awkward_flows.hpp"

namespace kernos::lbm {
namespace {

using test::all_close;
using test::formula;

class FlowKernels : public testing::TestWithParam<std::tuple<Size, Surroundings>> {
 protected:
  Settings settings_ = make_case(std::get<0>(GetParam()), std::get<1>(GetParam()));
};

TEST_P(FlowKernels, MatchTheReference) { expect_agreement(settings_, 6); }

TEST_P(FlowKernels, WithCumulantsMatchTheReference) {
  expect_agreement(with_cumulants(settings_), 4);
}

TEST_P(FlowKernels, InHalfPrecisionMatchTheReferenceToItsRounding) {
  ReferenceFlow reference(settings_);
  settings_.precision = Precision::float16;
  for (int step = 1; step <= 2; ++step) {
    reference.advance();
    EXPECT_TRUE(all_close(velocities(*run_for(settings_, step), settings_.grid.domain()),
                          reference.velocities(), 0.1 * 0x1p-10));
  }
}

TEST_P(FlowKernels, GiveTheSameBitsInTheSparseLayout) {
  const Box domain = settings_.grid.domain();
  settings_.smagorinsky = 0;
  for (const Precision precision : test::both_precisions) {
    for (const int steps : {5, 6}) {
      settings_.precision = precision;
      Settings sparse_settings = settings_;
      sparse_settings.is_sparse = true;
      const auto dense = run_for(settings_, steps);
      const auto sparse = run_for(sparse_settings, steps);
      EXPECT_TRUE(all_close(velocities(*sparse, domain), velocities(*dense, domain), 0));
      EXPECT_TRUE(all_close(pressures(*sparse, domain), pressures(*dense, domain), 0));
      EXPECT_TRUE(all_close(forces(sparse->loads()), forces(dense->loads()), 0));
      EXPECT_EQ(sparse->measure(false).mass_inflow, dense->measure(false).mass_inflow);
    }
  }
}

TEST_P(FlowKernels, ResumeBitForBitFromEitherPhaseAndLayout) {
  for (const Precision precision : {Precision::float16, Precision::float32, Precision::float64}) {
    SCOPED_TRACE(name_of(precision));
    settings_.precision = precision;
    expect_resuming(settings_, settings_);
    expect_resuming(with_cumulants(settings_), with_cumulants(settings_));
    if (!settings_.allows_sparse()) continue;
    Settings sparse = settings_;
    sparse.is_sparse = true;
    expect_resuming(settings_, sparse);
    expect_resuming(sparse, settings_);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Sizes, FlowKernels,
    testing::Combine(testing::Values(Size{{1, 1, 1}, 2}, Size{{1, 1, 1}, 3}, Size{{2, 2, 2}, 3},
                                     Size{{3, 3, 3}, 3}, Size{{9, 7, 7}, 3}, Size{{37, 11, 5}, 3},
                                     Size{{263, 3, 2}, 3}, Size{{1, 13, 1}, 2},
                                     Size{{127, 17, 1}, 2}, Size{{16, 3, 2}, 3},
                                     Size{{33, 4, 1}, 2}, Size{{64, 3, 2}, 3}),
                     testing::Values(Surroundings::periodic, Surroundings::walls,
                                     Surroundings::channel, Surroundings::open,
                                     Surroundings::periodic_lid, Surroundings::slip,
                                     Surroundings::eddies)));

class UnevenFluid : public FlowKernels {
 protected:
  UnevenFluid() { settings_.varies_by_cell = true; }
};

TEST_P(UnevenFluid, MatchesTheReferenceWithEachCollisionAndLayout) {
  expect_agreement(settings_, 4);
  expect_agreement(with_cumulants(settings_), 4);
  settings_.is_sparse = true;
  if (settings_.allows_sparse()) expect_agreement(settings_, 4);
}

TEST_P(UnevenFluid, InHalfPrecisionMatchesTheReferenceToItsRounding) {
  ReferenceFlow reference = reference_for(settings_);
  reference.advance();
  reference.advance();
  settings_.precision = Precision::float16;
  EXPECT_TRUE(all_close(velocities(*run_case(settings_, 2), settings_.grid.domain()),
                        reference.velocities(), 0.1 * 0x1p-10));
}

TEST_P(UnevenFluid, ResumesBitForBitInEitherLayout) {
  Settings other = settings_;
  other.is_sparse = settings_.allows_sparse();
  expect_resuming(settings_, other);
  expect_resuming(other, settings_);
}

INSTANTIATE_TEST_SUITE_P(Sizes, UnevenFluid,
                         testing::Combine(testing::Values(Size{{9, 7, 7}, 3}, Size{{67, 3, 2}, 3},
                                                          Size{{127, 17, 1}, 2}),
                                          testing::Values(Surroundings::periodic,
                                                          Surroundings::walls, Surroundings::open,
                                                          Surroundings::slip,
                                                          Surroundings::eddies)));

// Nothing depends on t, so either backend takes several steps at once.
TEST(UnevenFluidInOnePass, MatchesTheReference) {
  Settings settings = make_case({{19, 5, 131}, 3}, Surroundings::periodic);
  settings.bodies.clear();
  settings.varies_by_cell = true;
  expect_agreement(settings, 6);
}

TEST(LargeFlow, MatchesTheReference) {
  expect_agreement(make_case({{1024, 1024, 1}, 2}, Surroundings::channel), 2);
}

// A CPU cuts such rows into pieces.
TEST(LongRows, MatchTheReference) {
  for (const Surroundings surroundings : {Surroundings::periodic, Surroundings::channel})
    expect_agreement(make_case({{8200, 2, 1}, 2}, surroundings), 4);
}

// On a GPU the first takes many steps in a launch. Faces that depend on t keep the second from it.
TEST(SmallFlow, GivesTheSameBitsWithManyStepsInALaunch) {
  for (const Size& size : {Size{{100, 20, 1}, 2}, Size{{9, 7, 1}, 2}, Size{{31, 17, 13}, 3}}) {
    Settings settings = make_case(size, Surroundings::walls);
    settings.faces[0] = {FaceKind::velocity, {0.03, 0, 0}, 0};
    settings.faces[1].kind = FaceKind::pressure;
    const auto many = run_for(settings, 101);
    many->advance(200);
    settings.faces[0].velocity[0] = formula("t < 1e9 ? 0.03 : 0");
    const Box domain = settings.grid.domain();
    EXPECT_TRUE(
        all_close(velocities(*many, domain), velocities(*run_for(settings, 301), domain), 0));
  }
}

Settings with_steady_faces(Settings settings) {
  for (Face& face : settings.faces) {
    if (face.kind == FaceKind::pressure) face.pressure = formula("0.002 * sin(x + y - z)");
    if (!face.velocity[0].is_zero()) face.velocity = {formula("0.03 * cos(x + y + z)"), 0, 0};
  }
  return settings;
}

void expect_the_bits_of_single_steps(const Settings& settings) {
  const auto several = run_for(settings, 7);
  several->advance(6);
  const auto singly = run_for(settings, 0);
  for (int step = 0; step < 13; ++step) singly->advance(1);
  const Box domain = settings.grid.domain();
  EXPECT_TRUE(all_close(velocities(*several, domain), velocities(*singly, domain), 0));
  EXPECT_TRUE(all_close(forces(several->loads()), forces(singly->loads()), 0));
}

constexpr std::array all_surroundings{
    Surroundings::periodic,     Surroundings::walls, Surroundings::channel, Surroundings::open,
    Surroundings::periodic_lid, Surroundings::slip,  Surroundings::eddies};

// As a CPU takes them.
TEST(FlowPasses, GiveTheBitsOfSingleSteps) {
  for (const Surroundings surroundings : all_surroundings) {
    SCOPED_TRACE(static_cast<int>(surroundings));
    Settings settings = with_steady_faces(make_case({{53, 19, 131}, 3}, surroundings));
    settings.precision = std::array{Precision::float16, Precision::float32,
                                    Precision::float64}[static_cast<int>(surroundings) % 3];
    expect_the_bits_of_single_steps(settings);
  }
}

// A GPU takes two in a launch once the populations outgrow its cache.
TEST(LargeFlowPasses, GiveTheBitsOfSingleSteps) {
  for (const Size& size : {Size{{125, 70, 61}, 3}, Size{{1270, 803, 1}, 2}}) {
    for (const Surroundings surroundings : all_surroundings) {
      SCOPED_TRACE(static_cast<int>(surroundings));
      if (surroundings == Surroundings::eddies) continue;
      Settings settings = make_case(size, surroundings);
      if (size.dimensions == 3) settings.lattice = LatticeKind::d3q19;
      if (surroundings == Surroundings::open) settings = with_steady_faces(settings);
      if (surroundings == Surroundings::slip) settings.faces[1].absorbing_cells = 9;
      for (const Precision precision : test::both_precisions) {
        settings.precision = precision;
        expect_the_bits_of_single_steps(settings);
      }
    }
  }
}

TEST(FlowMemory, D3Q19HalfStaysUnder42BytesACell) {
  Settings settings = make_case({{256, 256, 256}, 3}, Surroundings::channel);
  settings.precision = Precision::float16;
  EXPECT_LT(memory_needed(settings) / (256 * 256 * 256), 42);
}

TEST(FlowMemory, D3Q19SingleStaysUnder80BytesACell) {
  for (const std::int64_t side : {100, 128, 255, 256, 257, 512}) {
    Settings settings = make_case({{side, side, side}, 3}, Surroundings::channel);
    settings.precision = Precision::float32;
    EXPECT_LT(memory_needed(settings) / static_cast<double>(side * side * side), 80) << side;
  }
}

}  // namespace
}  // namespace kernos::lbm
