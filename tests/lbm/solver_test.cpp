// The tuned kernels against the plain reference, on awkward sizes.
#include "kernos/cases/fields/grid_fields.hpp"
#include "kernos/lbm/units.hpp"
#include "lbm/reference.hpp"
#include "lbm/support.hpp"

namespace kernos::lbm {
namespace {

using test::all_close;
using test::formula;

enum class Surroundings { periodic, walls, channel, open, periodic_lid, slip, eddies };

struct Size {
  Index3 cells;
  int dimensions;
};

Settings make_case(const Size& size, Surroundings surroundings) {
  Settings settings = lattice_box(size.cells, 0.7, size.dimensions);
  const bool deep = size.dimensions == 3;
  const Formula across = deep ? formula("0.01 * cos(x + 2 * y + 3 * z + t)") : 0;
  settings.initial_velocity = {formula("0.02 * sin(x + y * z)"),
                               formula("0.03 * cos(3 * x - y + z)"), across};
  settings.acceleration = {1e-4, -2e-4, deep ? 3e-4 : 0};
  const Face inlet{FaceKind::velocity, {formula("0.03 + 0.01 * sin(y + z + t)"), 0.004, across}, 0};
  const Face outlet{FaceKind::pressure, {}, formula("0.1 + 0.002 * sin(x + y - z + t)")};
  const Face lid{FaceKind::wall, {formula("0.05 * cos(x / 3)"), 0, across}, 0};
  switch (surroundings) {
    case Surroundings::periodic: settings.grid.periodic = {true, true, deep}; break;
    case Surroundings::walls: settings.collision = CollisionKind::bgk; break;
    case Surroundings::channel:
      settings.faces = {inlet, outlet, Face{}, lid, Face{}, Face{}};
      break;
    case Surroundings::open:
      settings.faces = {outlet, outlet, inlet, outlet, outlet, inlet};
      settings.compressible = true;
      break;
    case Surroundings::periodic_lid:
      settings.grid.periodic = {true, false, deep};
      settings.faces[2] = outlet;
      settings.faces[3] = lid;
      break;
    case Surroundings::slip:
      settings.faces.fill({FaceKind::slip, {}, 0});
      settings.faces[0] = inlet;
      settings.faces[1] = outlet;
      if (deep) settings.lattice = LatticeKind::d3q27;
      break;
    case Surroundings::eddies:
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

// No two neighbours have the same.
ReferenceFlow::Properties uneven(const Index3& cell) {
  const auto phase = static_cast<double>(cell[0] + 2 * cell[1] * cell[1] + 5 * cell[2]);
  return {{3e-4 * std::sin(phase), 2e-4 * std::cos(2 * phase),
           cell[2] > 0 ? 1e-4 * std::sin(3 * phase) : 0},
          0.12 + 0.08 * std::sin(5 * phase)};
}

// With Settings::varies_by_cell the fluid is uneven, and starts anew in that.
std::unique_ptr<Solver> run_case(const Settings& settings, int steps) {
  std::unique_ptr<Solver> solver = run_for(settings, 0);
  if (settings.varies_by_cell) {
    std::vector<double> accelerations, viscosities, velocities;
    visit_cells(settings.grid.domain(), [&](const Index3& cell) {
      viscosities.push_back(uneven(cell).viscosity);
      for (int axis = 0; axis < 3; ++axis) {
        accelerations.push_back(uneven(cell).acceleration[axis]);
        velocities.push_back(settings.initial_velocity[axis](settings.grid.centre(cell), 0));
      }
    });
    const std::vector<double> pressures(viscosities.size(), Units(settings).base_pressure);
    const auto fields = cases::fields_of(*solver, settings);
    fields->write("acceleration", Element::float64, accelerations.data());
    fields->write("viscosity", Element::float64, viscosities.data());
    fields->write("pressure", Element::float64, pressures.data());
    fields->write("velocity", Element::float64, velocities.data());
  }
  solver->advance(steps);
  return solver;
}

ReferenceFlow reference_for(const Settings& settings) {
  return settings.varies_by_cell ? ReferenceFlow(settings, uneven) : ReferenceFlow(settings);
}

Settings with_cumulants(Settings settings) {
  settings.collision = CollisionKind::cumulant;
  if (settings.grid.dimensions == 3) settings.lattice = LatticeKind::d3q27;
  return settings;
}

void expect_agreement(Settings settings, int steps) {
  const Box domain = settings.grid.domain();
  ReferenceFlow reference = reference_for(settings);
  for (int step = 1; step <= steps; ++step) {
    reference.advance();
    if (step < steps - 1) continue;  // ends once on each phase
    for (const Precision precision : test::both_precisions) {
      SCOPED_TRACE(testing::Message() << name_of(precision) << ", step " << step);
      settings.precision = precision;
      const double tolerance = precision == Precision::float32 ? 1e-7 : 1e-14;
      const double summed = tolerance * static_cast<double>(10 * settings.grid.layer_on(0).size());
      const auto solver = run_case(settings, step);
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

void expect_resuming(const Settings& before, const Settings& afterwards) {
  const Box domain = before.grid.domain();
  const std::vector<double> unbroken = velocities(*run_case(before, 7), domain);
  for (const int step : {3, 4}) {
    const auto resumed = run_for(afterwards, 1);
    resumed->resume_at(step);
    const auto first_part = run_case(before, step);
    for (std::size_t k = 0; k < resumed->state().size(); ++k)
      test::copy_field(first_part->state().at(k), resumed->state().at(k), domain);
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

// Nothing depends on t and there is no body, so either backend takes several steps at once.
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

// CPUs take several steps in a pass when there are no bodies and nothing depends on t.
TEST(EmptyFlow, GivesTheSameBitsWithSeveralStepsInAPass) {
  for (const Surroundings surroundings :
       {Surroundings::periodic, Surroundings::channel, Surroundings::open,
        Surroundings::periodic_lid, Surroundings::slip, Surroundings::eddies}) {
    Settings settings = make_case({{83, 19, 131}, 3}, surroundings);
    settings.bodies.clear();
    for (Face& face : settings.faces) {
      if (face.kind == FaceKind::pressure) face.pressure = formula("0.002 * sin(x + y - z)");
      if (!face.velocity[0].is_zero()) face.velocity = {formula("0.03 * cos(x + y + z)"), 0, 0};
    }
    settings.precision = std::array{Precision::float16, Precision::float32,
                                    Precision::float64}[static_cast<int>(surroundings) % 3];
    const auto several = run_for(settings, 7);
    several->advance(6);
    const auto singly = run_for(settings, 0);
    for (int step = 0; step < 13; ++step) singly->advance(1);
    const Box domain = settings.grid.domain();
    EXPECT_TRUE(all_close(velocities(*several, domain), velocities(*singly, domain), 0));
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
