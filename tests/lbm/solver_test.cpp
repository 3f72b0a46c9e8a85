// The tuned kernels against the plain reference, on awkward sizes.
#include "lbm/reference.hpp"
#include "lbm/support.hpp"

namespace kernos::lbm {
namespace {

using test::all_close;
using test::formula;

enum class Layout { periodic, walls, channel, open, periodic_lid, slip, eddies };

struct Size {
  Index3 cells;
  int dimensions;
};

Settings make_case(const Size& size, Layout layout) {
  Settings settings = lattice_box(size.cells, 0.7, size.dimensions);
  const bool deep = size.dimensions == 3;
  const Formula across = deep ? formula("0.01 * cos(x + 2 * y + 3 * z + t)") : 0;
  settings.initial_velocity = {formula("0.02 * sin(x + y * z)"),
                               formula("0.03 * cos(3 * x - y + z)"), across};
  settings.acceleration = {1e-4, -2e-4, deep ? 3e-4 : 0};
  const Face inlet{FaceKind::velocity, {formula("0.03 + 0.01 * sin(y + z + t)"), 0.004, across}, 0};
  const Face outlet{FaceKind::pressure, {}, formula("0.1 + 0.002 * sin(x + y - z + t)")};
  const Face lid{FaceKind::wall, {formula("0.05 * cos(x / 3)"), 0, across}, 0};
  switch (layout) {
    case Layout::periodic: settings.grid.periodic = {true, true, deep}; break;
    case Layout::walls: settings.collision = CollisionKind::bgk; break;
    case Layout::channel: settings.faces = {inlet, outlet, Face{}, lid, Face{}, Face{}}; break;
    case Layout::open:
      settings.faces = {outlet, outlet, inlet, outlet, outlet, inlet};
      settings.compressible = true;
      break;
    case Layout::periodic_lid:
      settings.grid.periodic = {true, false, deep};
      settings.faces[2] = outlet;
      settings.faces[3] = lid;
      break;
    case Layout::slip:
      settings.faces.fill({FaceKind::slip, {}, 0});
      settings.faces[0] = inlet;
      settings.faces[1] = outlet;
      if (deep) settings.lattice = LatticeKind::d3q27;
      break;
    case Layout::eddies:
      settings.collision = CollisionKind::bgk;
      settings.smagorinsky = 0.9;
      settings.curved_walls = false;
      settings.faces[3] = lid;
      break;
  }
  if (size.cells[0] >= 3) {
    // The block touches the high faces, where links wrap around or leave the domain.
    const Grid& grid = settings.grid;
    const Vector3 middle{grid.length(0) / 2, grid.length(1) / 2, deep ? grid.length(2) / 2 : 0};
    settings.bodies = {
        {{geometry::Sphere{middle, 0.26 * grid.length(1)}},
         middle,
         {0.01, 0, 0},
         {0, 0, 0.02 / grid.length(1)}},
        {{geometry::Block{{grid.length(0) - 1.25, grid.length(1) - 1.75, -1}, {1e9, 1e9, 2}}}}};
  }
  return settings;
}

std::vector<double> forces(const std::vector<Load>& loads) {
  std::vector<double> values;
  for (const Load& load : loads) values.insert(values.end(), load.force.begin(), load.force.end());
  return values;
}

void expect_agreement(Settings settings, int steps) {
  const Box domain = settings.grid.domain();
  ReferenceFlow reference(settings);
  for (int step = 1; step <= steps; ++step) {
    reference.advance();
    if (step < steps - 1) continue;  // ends once on each phase
    for (const Precision precision : test::both_precisions) {
      SCOPED_TRACE(testing::Message() << name_of(precision) << ", step " << step);
      settings.precision = precision;
      const double tolerance = precision == Precision::float32 ? 1e-7 : 1e-14;
      const double summed = tolerance * static_cast<double>(10 * settings.grid.layer_on(0).size());
      const auto solver = run_for(settings, step);
      EXPECT_TRUE(all_close(velocities(*solver, domain), reference.velocities(), tolerance));
      EXPECT_TRUE(all_close(pressures(*solver, domain), reference.pressures(), tolerance));
      const Measurement measured = solver->measure(false);
      EXPECT_FALSE(measured.diverged_cell);
      EXPECT_TRUE(all_close(forces(solver->loads()), forces(reference.loads()), summed));
      EXPECT_TRUE(all_close({measured.mass_inflow.begin(), measured.mass_inflow.end()},
                            {reference.inflow().begin(), reference.inflow().end()}, summed));
    }
  }
}

class FlowKernels : public testing::TestWithParam<std::tuple<Size, Layout>> {
 protected:
  Settings settings_ = make_case(std::get<0>(GetParam()), std::get<1>(GetParam()));
};

TEST_P(FlowKernels, MatchTheReference) { expect_agreement(settings_, 6); }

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

void expect_resuming(const Settings& before, const Settings& afterwards) {
  const Box domain = before.grid.domain();
  const std::vector<double> unbroken = velocities(*run_for(before, 7), domain);
  for (const int step : {3, 4}) {
    const auto resumed = run_for(afterwards, 1);
    resumed->resume_at(step);
    test::copy_field(run_for(before, step)->state().at(0), resumed->state().at(0), domain);
    resumed->advance(7 - step);
    EXPECT_TRUE(all_close(velocities(*resumed, domain), unbroken, 0));
  }
}

TEST_P(FlowKernels, ResumeBitForBitFromEitherPhaseAndLayout) {
  for (const Precision precision : {Precision::float16, Precision::float32, Precision::float64}) {
    SCOPED_TRACE(name_of(precision));
    settings_.precision = precision;
    expect_resuming(settings_, settings_);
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
                     testing::Values(Layout::periodic, Layout::walls, Layout::channel, Layout::open,
                                     Layout::periodic_lid, Layout::slip, Layout::eddies)));

TEST(LargeFlow, MatchesTheReference) {
  expect_agreement(make_case({{1024, 1024, 1}, 2}, Layout::channel), 2);
}

// A CPU cuts such rows into pieces.
TEST(LongRows, MatchTheReference) {
  for (const Layout layout : {Layout::periodic, Layout::channel})
    expect_agreement(make_case({{8200, 2, 1}, 2}, layout), 4);
}

// On a GPU the first takes many steps in a launch. Faces that depend on t keep the second from it.
TEST(SmallFlow, GivesTheSameBitsWithManyStepsInALaunch) {
  for (const Size& size : {Size{{100, 20, 1}, 2}, Size{{9, 7, 1}, 2}, Size{{31, 17, 13}, 3}}) {
    Settings settings = make_case(size, Layout::walls);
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

// CPUs take several steps in a pass when there are no bodies and nothing depends on t.
TEST(EmptyFlow, GivesTheSameBitsWithSeveralStepsInAPass) {
  for (const Layout layout : {Layout::periodic, Layout::channel, Layout::open, Layout::periodic_lid,
                              Layout::slip, Layout::eddies}) {
    Settings settings = make_case({{83, 19, 131}, 3}, layout);
    settings.bodies.clear();
    for (Face& face : settings.faces) {
      if (face.kind == FaceKind::pressure) face.pressure = formula("0.002 * sin(x + y - z)");
      if (!face.velocity[0].is_zero()) face.velocity = {formula("0.03 * cos(x + y + z)"), 0, 0};
    }
    settings.precision = std::array{Precision::float16, Precision::float32,
                                    Precision::float64}[static_cast<int>(layout) % 3];
    const auto several = run_for(settings, 7);
    several->advance(6);
    const auto singly = run_for(settings, 0);
    for (int step = 0; step < 13; ++step) singly->advance(1);
    const Box domain = settings.grid.domain();
    EXPECT_TRUE(all_close(velocities(*several, domain), velocities(*singly, domain), 0));
  }
}

TEST(FlowMemory, D3Q19HalfStaysUnder42BytesACell) {
  Settings settings = make_case({{256, 256, 256}, 3}, Layout::channel);
  settings.precision = Precision::float16;
  EXPECT_LT(memory_needed(settings) / (256 * 256 * 256), 42);
}

TEST(FlowMemory, D3Q19SingleStaysUnder80BytesACell) {
  for (const std::int64_t side : {100, 128, 255, 256, 257, 512}) {
    Settings settings = make_case({{side, side, side}, 3}, Layout::channel);
    settings.precision = Precision::float32;
    EXPECT_LT(memory_needed(settings) / static_cast<double>(side * side * side), 80) << side;
  }
}

}  // namespace
}  // namespace kernos::lbm
