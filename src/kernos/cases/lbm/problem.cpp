#include "kernos/cases/lbm/problem.hpp"

#include <fmt/format.h>

#include "kernos/cases/lbm/initial_file.hpp"
#include "kernos/cases/lbm/motion_keys.hpp"
#include "kernos/cases/lbm/obstacle_checks.hpp"
#include "kernos/lbm/units.hpp"

namespace kernos::lbm {
namespace {

CollisionKind read_collision(deck::Deck& deck, const Keys& keys) {
  const std::string name = deck.get(keys.collision);
  if (name == "cumulant") return CollisionKind::cumulant;
  return name == "bgk" ? CollisionKind::bgk : CollisionKind::trt;
}

LatticeKind read_lattice(deck::Deck& deck, const Keys& keys, const Settings& settings) {
  const bool is_cumulant = settings.collision == CollisionKind::cumulant;
  LatticeKind usual = is_cumulant ? LatticeKind::d3q27 : LatticeKind::d3q19;
  if (settings.grid.dimensions == 2) usual = LatticeKind::d2q9;
  const std::string named = deck.find(keys.lattice).value_or(std::string(name_of(usual)));
  if (named == name_of(usual)) return usual;
  if (named == "D3Q27" && settings.grid.dimensions == 3) return LatticeKind::d3q27;
  deck.refuse(keys.lattice.path,
              fmt::format("does not suit {}a domain of {} dimensions; use \"{}\"",
                          is_cumulant ? "the cumulant collision in " : "", settings.grid.dimensions,
                          name_of(usual)));
}

void read_acceleration(deck::Deck& deck, const Keys& keys, Settings& settings) {
  const VectorFormula given = cases::read_vector(deck, keys.acceleration, settings.grid.dimensions);
  if (!std::ranges::all_of(given, &Formula::is_constant)) {
    settings.acceleration_formula = given;
    return;
  }
  for (int axis = 0; axis < 3; ++axis) settings.acceleration[axis] = given[axis]({}, 0);
}

void read_gravity(deck::Deck& deck, const Keys& keys, Settings& settings) {
  if (settings.has_moving_bodies() && settings.precision == Precision::float16)
    deck.refuse("precision", "is too coarse for moving bodies; use \"single\"");
  settings.is_buoyant = deck.has(keys.heat.expansion.path);
  if (settings.is_buoyant || (settings.has_free_bodies() && deck.has(keys.gravity.path)))
    settings.gravity = cases::read_vector(deck, keys.gravity, settings.grid.dimensions);
}

// A law's value at the reference shear rate sets the time step and the Reynolds number.
void read_viscosity(deck::Deck& deck, const Keys& keys, Settings& settings) {
  const Formula law = deck.get(keys.viscosity);
  if (law.is_constant()) return void(settings.viscosity = law({}, 0));
  const Reference reference = read_reference(deck, keys, settings, 0);
  if (!reference.velocity) {
    deck.refuse(keys.reference_velocity.path,
                "is missing; over reference.length it gives the shear rate at which the viscosity "
                "sets the time step");
  }
  const double typical = *reference.velocity / reference.length;
  double last_stress = 0;
  for (int k = -120; k <= 60; ++k) {
    const double rate = typical * std::pow(10, k / 20.0);
    const double stress = rate * law({rate, 0, 0}, 0);
    if (!(stress > 0 && stress < HUGE_VAL))
      deck.refuse(
          keys.viscosity.path,
          fmt::format("is {:g} at shear_rate = {:g}; it must be above 0", stress / rate, rate));
    if (std::exchange(last_stress, stress) > 1.001 * stress) {
      deck.refuse(keys.viscosity.path,
                  fmt::format("makes the stress fall as the shear rate rises to {:g}, which leaves "
                              "the flow undecided; mend the formula",
                              rate));
    }
  }
  settings.viscosity_law = law;
  settings.viscosity = law({typical, 0, 0}, 0);
}

std::int64_t read_absorbing_cells(deck::Deck& deck, const deck::Key<double>& key, const Grid& grid,
                                  int axis) {
  const std::int64_t cells = grid.cells[axis];
  const auto thickness = deck.find(key);
  if (!thickness) return std::max(cells / 10, std::min<std::int64_t>(16, cells / 2));
  if (*thickness > grid.length(axis))
    deck.refuse(key.path, "is thicker than the domain; it is a length, not a count of cells");
  return std::max<std::int64_t>(std::llround(*thickness / grid.spacing[axis]), 1);
}

Body read_body(deck::Deck& deck, const Keys& keys, std::size_t k, const geometry::Shape& shape,
               const Grid& grid) {
  const geometry::Block bounds = geometry::bounds_of(shape, grid);
  const auto* cylinder = std::get_if<geometry::Cylinder>(&shape.form);
  Body body{shape, cylinder != nullptr ? cylinder->centre : between(bounds.low, bounds.high, 0.5),
            cases::read_vector(deck, keys.body_velocity[k], grid.dimensions)};
  if (deck.has(keys.body_pivot[k].path))
    body.pivot = cases::read_vector(deck, keys.body_pivot[k], grid.dimensions);
  if (grid.dimensions == 2) body.pivot[2] = 0;
  const std::vector<double> spin = deck.get(keys.body_spin[k]);
  if (spin.size() == 1) {
    body.angular_velocity[2] = spin[0];
  } else if (spin.size() == 3 && (grid.dimensions == 3 || (spin[0] == 0 && spin[1] == 0))) {
    body.angular_velocity = {spin[0], spin[1], spin[2]};
  } else {
    deck.refuse(keys.body_spin[k].path, "must be one number, or in 3D a vector");
  }
  return body;
}

Face read_face(deck::Deck& deck, const Keys& keys, int face, const cases::Scene& scene) {
  const Grid& grid = scene.grid;
  const int dimensions = grid.dimensions;
  const std::string_view name = face_names[face];
  const std::string& type = scene.face_types[face];
  if (type == "pressure") return {FaceKind::pressure, {}, deck.get(keys.face_pressure[name])};
  if (type == "outflow") {
    return {FaceKind::pressure,
            {},
            deck.get(keys.face_pressure[name]),
            read_absorbing_cells(deck, keys.face_layer[name], grid, axis_of(face))};
  }
  if (type == "slip") return {FaceKind::slip, {}, {}};
  const auto key = keys.face_velocity[name];
  if (type == "velocity")
    return {FaceKind::velocity, cases::read_vector(deck, key, dimensions), {}};
  if (type != "wall" || !deck.has(key.path)) return {};
  const VectorFormula velocity = cases::read_vector(deck, key, dimensions);
  if (!velocity[axis_of(face)].is_zero()) {
    deck.refuse(key.path, "would cross the wall; make that entry 0, or set type = \"velocity\"");
  }
  return {FaceKind::wall, velocity, {}};
}

}  // namespace

double read_tau(deck::Deck& deck, const Keys& keys, const Settings& settings) {
  if (const auto tau = deck.find(keys.tau)) {
    if (deck.has(keys.lattice_velocity.path)) {
      deck.refuse(keys.tau.path, "and lbm.lattice_velocity both set the time step; remove one");
    }
    if (*tau <= 0.5) deck.refuse(keys.tau.path, "gives no positive viscosity; raise it above 0.5");
    return *tau;
  }
  auto velocity = deck.find(keys.reference_velocity);
  if (!velocity) velocity = read_reference(deck, keys, settings, 0).velocity;
  if (!velocity) {
    deck.refuse(
        keys.reference_velocity.path,
        fmt::format(
            "is missing, and no speed is given that is constant in time; the time step follows "
            "from it, or from lbm.tau{}",
            settings.is_buoyant
                ? ". Buoyancy gives about half of sqrt(gravity x expansion x difference x height)"
                : ""));
  }
  const double tau = tau_for(deck.get(keys.lattice_velocity), *velocity, settings.viscosity,
                             settings.grid.spacing[0]);
  if (tau <= 0.5)
    deck.refuse(keys.viscosity.path, "leaves tau at 0.5; raise it or refine the grid");
  return tau;
}

Problem read_flow_scene(deck::Deck& deck, const Keys& keys, const cases::Context& context) {
  Problem problem;
  Settings& settings = problem.settings;
  static_cast<cases::Scene&>(problem) =
      cases::read_scene(deck, keys.scene, geometry::Filling::sheet);
  require_cubic_cells(deck, problem);
  settings.grid = problem.grid;
  const int dimensions = settings.grid.dimensions;
  settings.precision = context.precision;
  settings.smagorinsky = deck.get(keys.smagorinsky);
  settings.density = deck.get(keys.density);
  // A run goes on with the walls that it began with.
  settings.has_thin_walls = context.began_with("has_thin_walls");
  read_acceleration(deck, keys, settings);
  settings.initial_velocity = cases::read_vector(deck, keys.initial_velocity, dimensions);
  for (int face = 0; face < face_count; ++face) {
    if (settings.is_boundary(face)) settings.faces[face] = read_face(deck, keys, face, problem);
  }
  settings.initial_pressure = deck.find(keys.initial_pressure);
  cases::peak_value(deck, keys.initial_pressure.path, settings.initial_pressure.value_or(0),
                    settings.grid, {}, 0);
  for (geometry::Shape& shape : problem.bodies.shapes) {
    Body body = read_body(deck, keys, settings.bodies.size(), shape, settings.grid);
    read_motion(deck, keys, settings.bodies.size(), settings, body);
    shape = settings.bodies.emplace_back(body).shape;
  }
  read_openings(deck, keys, problem);
  return problem;
}

void read_run(deck::Deck& deck, const Keys& keys, Problem& problem) {
  Settings& settings = problem.settings;
  static_cast<OutputsWanted&>(problem) = read_outputs(deck, keys.outputs, settings);

  const std::optional<std::string> layout = deck.find(keys.layout);
  problem.chooses_layout = !layout;
  settings.is_sparse = layout == "sparse";
  if (settings.is_sparse && !settings.allows_sparse()) {
    deck.refuse(keys.layout.path,
                "does not go with half precision, an outflow face, or the cumulant collision "
                "without openings; remove it");
  }
  const double dt = Units(settings).time;
  problem.steps = problem.duration.step_count(deck, dt);
  problem.reference = read_reference(deck, keys, settings, static_cast<double>(problem.steps) * dt);
}

Problem read_problem(deck::Deck& deck, const Keys& keys, const cases::Context& context) {
  Problem problem = read_flow_scene(deck, keys, context);
  Settings& settings = problem.settings;
  settings.collision = read_collision(deck, keys);
  settings.lattice = read_lattice(deck, keys, settings);
  settings.curved_walls = deck.get(keys.walls) == "curved";
  settings.compressible = deck.get(keys.equilibrium) == "compressible";
  settings.removes_staggered_momentum = true;
  read_gravity(deck, keys, settings);
  read_initial_file(deck, keys,
                    context.saved != nullptr && !context.saved->value("is_at_start", false),
                    settings);
  read_viscosity(deck, keys, settings);
  settings.tau = read_tau(deck, keys, settings);
  if (settings.collision == CollisionKind::trt) {
    settings.magic = deck.find(keys.magic).value_or(default_magic(settings.tau));
    settings.magic_follows_viscosity = !deck.has(keys.magic.path);
  }
  read_run(deck, keys, problem);
  return problem;
}

}  // namespace kernos::lbm
