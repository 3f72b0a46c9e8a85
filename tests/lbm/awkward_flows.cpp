#include "lbm/awkward_flows.hpp"

#include "kernos/cases/fields/grid_fields.hpp"
#include "kernos/lbm/units.hpp"

namespace kernos::lbm {
namespace {

using test::all_close;
using test::formula;

// No two neighbours have the same.
ReferenceFlow::Properties uneven(const Index3& cell) {
  const auto phase = static_cast<double>(cell[0] + 2 * cell[1] * cell[1] + 5 * cell[2]);
  return {{3e-4 * std::sin(phase), 2e-4 * std::cos(2 * phase),
           cell[2] > 0 ? 1e-4 * std::sin(3 * phase) : 0},
          0.12 + 0.08 * std::sin(5 * phase)};
}

}  // namespace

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

}  // namespace kernos::lbm
