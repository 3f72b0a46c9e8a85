// Flows with exact solutions.
#include <numbers>

#include "kernos/lbm/readout/oscillation.hpp"
#include "kernos/lbm/readout/probes.hpp"
#include "kernos/lbm/units.hpp"
#include "lbm/support.hpp"

namespace kernos::lbm {
namespace {

using test::formula;

ProbeReading probe(const Settings& settings, Solver& solver, const Vector3& at) {
  return Probes(settings, {at}).read(solver).at(0);
}

TEST(FlowPhysics, ForcedPoiseuilleFlowIsExactWithTrtAtAnyTau) {
  for (const double tau : {0.6, 1.0, 2.0}) {
    Settings settings = lattice_box({2, 8, 2}, tau);
    settings.grid.periodic = {true, false, true};
    settings.acceleration = {1e-5, 0, 0};
    const auto solver = run_for(settings, 6000);
    for (const double y : {0.0, 0.5, 3.5, 8.0}) {
      EXPECT_NEAR(probe(settings, *solver, {1, y, 1}).velocity[0],
                  1e-5 * y * (8 - y) / (2 * settings.viscosity), 1e-13);
    }
  }
}

TEST(FlowPhysics, CouetteFlowIsLinearAndDragsItsFloorInSiUnits) {
  Settings settings = lattice_box({4, 12, 1}, 0.8);
  settings.grid.spacing = {1e-3, 1e-3, 1e-3};
  settings.grid.origin[2] = -5e-4;
  settings.grid.periodic[0] = true;
  settings.density = 900;
  settings.viscosity = 1e-4;
  settings.faces[3].velocity = {0.02, 0, 0};
  settings.bodies = {{{geometry::Block{{-1, -1, -1}, {1, 2e-3, 1}}}}};
  const auto solver = run_for(settings, 4000);
  for (const double y : {2e-3, 2.3e-3, 7.7e-3, 12e-3}) {
    EXPECT_NEAR(probe(settings, *solver, {1e-3, y, 0}).velocity[0], 2 * (y - 2e-3), 1e-12);
  }
  const double shear_stress = 900 * 1e-4 * 2;
  EXPECT_NEAR(solver->loads().at(0).force[0], shear_stress * 4e-3, 1e-12);
}

TEST(FlowPhysics, PressureDrivesPoiseuilleFlowRightUpToTheFaces) {
  Settings settings = lattice_box({12, 8, 1}, 0.9);
  settings.faces[0] = {FaceKind::pressure, {}, 1000 + 1.2e-3};
  settings.faces[1] = {FaceKind::pressure, {}, 1000};
  const auto solver = run_for(settings, 6000);
  const auto step_later = run_for(settings, 6001);
  for (const double x : {0.0, 0.5, 6.2, 12.0}) {
    const ProbeReading reading = probe(settings, *solver, {x, 2.5, 0});
    EXPECT_NEAR(reading.velocity[0], 1e-4 * 2.5 * 5.5 / (2 * settings.viscosity), 1e-9);
    // The sudden start leaves the lattice's staggered mode, which flips its sign at every step.
    EXPECT_NEAR(reading.velocity[1], -probe(settings, *step_later, {x, 2.5, 0}).velocity[1], 1e-9);
    EXPECT_NEAR(reading.velocity[1], 0, 1e-7);
    EXPECT_NEAR(reading.pressure.value_or(0), 1000 + 1e-4 * (12 - x), 1e-9);
  }
}

TEST(FlowPhysics, AnObliqueStreamPassesUndisturbed) {
  Settings settings = lattice_box({7, 6, 5}, 0.6);
  settings.initial_velocity = {0.05, 0.02, 0.01};
  for (int face = 0; face < face_count; ++face) {
    settings.faces[face] = is_high(face) ? Face{FaceKind::pressure, {}, 0}
                                         : Face{FaceKind::velocity, settings.initial_velocity, 0};
  }
  const std::vector<double> u = velocities(*run_for(settings, 300), settings.grid.domain());
  for (std::size_t k = 0; k < u.size(); ++k)
    ASSERT_NEAR(u[k], (std::array{0.05, 0.02, 0.01}[k % 3]), 1e-13);
}

double taylor_green_error(std::int64_t side, CollisionKind collision) {
  const auto cells = static_cast<double>(side);
  Settings settings = lattice_box({side, side, 1}, 0.8);
  const double spacing = 2 * std::numbers::pi / cells;
  settings.grid.spacing = {spacing, spacing, spacing};
  settings.grid.periodic = {true, true, false};
  settings.viscosity = 1;
  settings.collision = collision;
  settings.initial_velocity = {formula("0.01 * sin(x) * cos(y)"),
                               formula("-0.01 * cos(x) * sin(y)"), 0};
  const std::int64_t steps = side * side / 8;
  const double decay = std::exp(-2 * static_cast<double>(steps) * Units(settings).time);
  const Vector3 at = settings.grid.centre(Index3{side / 4, 0, 0});
  return probe(settings, *run_for(settings, steps), at).velocity[0] /
             (decay * settings.initial_velocity[0](at, 0)) -
         1;
}

TEST(FlowPhysics, TaylorGreenVortexConvergesAtSecondOrder) {
  for (const CollisionKind collision : {CollisionKind::trt, CollisionKind::cumulant}) {
    const double fine = taylor_green_error(64, collision);
    EXPECT_LT(std::abs(fine), 3e-3);
    EXPECT_NEAR(taylor_green_error(32, collision) / fine, 4, 0.3);
  }
}

TEST(FlowPhysics, ABodyBearsAllOfTheBodyForce) {
  Settings settings = lattice_box({10, 10, 10}, 1);
  settings.grid.periodic = {true, true, true};
  settings.acceleration = {1e-5, 0, 2e-5};
  settings.bodies = {{{geometry::Sphere{{5, 5, 5}, 3.3}}}};
  const auto fluid_cells = static_cast<double>(Obstacles(settings).labels.cells_with(0));
  const Vector3 force = run_for(settings, 2000)->loads().at(0).force;
  for (int axis = 0; axis < 3; ++axis)
    EXPECT_NEAR(force[axis], fluid_cells * settings.acceleration[axis], 1e-10);
}

TEST(FlowPhysics, ALidDrivenCavityKeepsItsMassInSinglePrecision) {
  Settings settings = lattice_box({16, 16, 1}, 0.6);
  settings.precision = Precision::float32;
  settings.compressible = true;
  settings.faces[3].velocity = {formula("0.05 + x / 320"), 0, 0};
  double sum = 0;
  for (const double pressure : pressures(*run_for(settings, 5000), settings.grid.domain()))
    sum += pressure;
  EXPECT_NEAR(3 * sum / 256, 0, 1e-6);
}

TEST(FlowPhysics, ASlipFaceIsAMirror) {
  Settings settings = lattice_box({12, 16, 10}, 0.7);
  settings.collision = CollisionKind::cumulant;
  settings.lattice = LatticeKind::d3q27;
  settings.curved_walls = false;
  settings.grid.periodic = {true, true, true};
  settings.acceleration = {1e-4, 0, 0};
  settings.bodies = {{{geometry::Sphere{{6, 8, 5}, 3.2}}}};
  const auto whole = run_for(settings, 40);
  settings.grid = {.cells = {12, 8, 5}, .periodic = {true, false, false}};
  settings.faces.fill({FaceKind::slip, {}, 0});
  const auto quarter = run_for(settings, 40);
  const Box domain = settings.grid.domain();
  EXPECT_TRUE(test::all_close(velocities(*quarter, domain), velocities(*whole, domain), 1e-15));
  EXPECT_NEAR(4 * quarter->loads().at(0).force[0], whole->loads().at(0).force[0], 1e-13);
}

// The part of a pulse's peak that is in the domain once the pulse should have left it.
double echo(std::int64_t absorbing_cells, std::int64_t height, const std::string& pulse) {
  Settings settings = lattice_box({400, height, 1}, 0.505);
  settings.collision = CollisionKind::bgk;
  settings.grid.periodic[1] = true;
  settings.faces[0].kind = FaceKind::velocity;
  settings.faces[1] = {FaceKind::pressure, {}, 0, absorbing_cells};
  settings.initial_pressure = formula(pulse);
  settings.initial_velocity[0] = formula("sqrt(3) * " + pulse);
  double largest = 0;
  for (const double pressure : pressures(*run_for(settings, 550), settings.grid.domain())) {
    largest = std::max(largest, std::abs(pressure));
  }
  return largest / 1e-4;
}

TEST(FlowPhysics, AnOutflowSwallowsAPulseThatAPressureFaceReturns) {
  EXPECT_GT(echo(0, 1, "1e-4 * exp(-((x - 250) / 12)^2)"), 0.8);
  for (const std::string width : {"4", "12", "30"}) {
    EXPECT_LT(echo(40, 1, "1e-4 * exp(-((x - 250) / " + width + ")^2)"), 0.05) << width;
  }
}

TEST(FlowPhysics, CumulantShearWavesDecayAlikeInAnyDirectionAndStream) {
  const auto amplitude = [](const std::string& wave, const Vector3& stream) {
    Settings settings = lattice_box({32, 32, 32}, 0.53);
    settings.collision = CollisionKind::cumulant;
    settings.lattice = LatticeKind::d3q27;
    settings.grid.periodic = {true, true, true};
    const std::string shear = "0.001 * sin(pi / 16 * (" + wave + "))";
    settings.initial_velocity = {formula(std::to_string(stream[0]) + " + " + shear),
                                 formula(std::to_string(stream[1]) + " - " + shear), stream[2]};
    const auto solver = run_for(settings, 50);
    const double early = solver->measure(false).kinetic_energy - dot(stream, stream) / 2;
    solver->advance(100);
    return std::log(early / (solver->measure(false).kinetic_energy - dot(stream, stream) / 2));
  };
  const double rate = 2 * 0.01 * std::pow(std::numbers::pi / 16, 2) * 100;
  EXPECT_NEAR(amplitude("z", {}) / rate, 1, 0.01);
  EXPECT_NEAR(amplitude("z", {0.03, 0.02, 0.04}) / rate, 1, 0.02);
  EXPECT_NEAR(amplitude("x + y + z", {}) / rate, 3, 0.3);
}

TEST(Oscillation, IsMeasuredBetweenSamples) {
  std::vector<double> samples(200);
  for (std::size_t k = 0; k < samples.size(); ++k)
    samples[k] = 3 + std::sin(2 * std::numbers::pi * static_cast<double>(k) / 23.7 + 0.4);
  const Oscillation found = analyse(samples, 0.01);
  EXPECT_NEAR(found.period.value_or(0), 23.7, 1e-3);
  EXPECT_NEAR(found.mean, 3, 1e-3);
  EXPECT_NEAR(found.max, 4, 1e-4);
  EXPECT_NEAR(found.min, 2, 1e-4);
  EXPECT_FALSE(analyse(samples, 3).period);
  EXPECT_FALSE(analyse(std::span(samples).first(40), 0.01).period);
}

TEST(FlowPhysics, AnEnclosedCellKeepsItsPressureUnderAForce) {
  Settings settings = lattice_box({5, 5, 5}, 1);
  settings.acceleration = {1e-3, 0, 0};
  settings.bodies = {{{geometry::Sphere{{2.65, 2.5, 2.5}, 0.75}, true}}};
  EXPECT_NEAR(pressures(*run_for(settings, 1000), {{2, 2, 2}, {3, 3, 3}}).at(0), 0, 1e-12);
}

}  // namespace
}  // namespace kernos::lbm
