#include "problem.hpp"

#include <fmt/format.h>

#include "kernos/lbm/units.hpp"

namespace kernos::lbm {
namespace {

Grid read_cubic_grid(deck::Deck& deck, const Keys& keys) {
  const Grid grid = deck::read_grid(deck, keys.domain, keys.face_type);
  if (grid.dimensions < 2) deck.refuse(keys.domain.cells.path, "needs two or three entries");
  if (grid.spacing[0] != grid.spacing[1] || grid.spacing[0] != grid.spacing[2]) {
    deck.refuse(keys.domain.spacing.path, "must be one number: a lattice has cubic cells");
  }
  return grid;
}

LatticeKind read_lattice(deck::Deck& deck, const Keys& keys, int dimensions) {
  const LatticeKind lattice = dimensions == 2 ? LatticeKind::d2q9 : LatticeKind::d3q19;
  if (const auto named = deck.find(keys.lattice); named && *named != name_of(lattice)) {
    deck.refuse(keys.lattice.path,
                fmt::format("does not suit a domain of {} dimensions; use \"{}\"", dimensions,
                            name_of(lattice)));
  }
  return lattice;
}

double read_tau(deck::Deck& deck, const Keys& keys, const Settings& settings) {
  if (const auto tau = deck.find(keys.tau)) {
    if (deck.has(keys.lattice_velocity.path)) {
      deck.refuse(keys.tau.path, "and lbm.lattice_velocity both set the time step; remove one");
    }
    if (*tau <= 0.5) deck.refuse(keys.tau.path, "gives no positive viscosity; raise it above 0.5");
    return *tau;
  }
  const auto velocity = deck.find(keys.reference_velocity);
  if (!velocity) {
    deck.refuse(keys.reference_velocity.path,
                "is missing; the time step follows from it, or from lbm.tau");
  }
  const double tau = tau_for(deck.get(keys.lattice_velocity), *velocity, settings.viscosity,
                             settings.grid.spacing[0]);
  if (tau <= 0.5)
    deck.refuse(keys.viscosity.path, "leaves tau at 0.5; raise it or refine the grid");
  return tau;
}

Face read_face(deck::Deck& deck, const Keys& keys, int face, int dimensions) {
  const std::string_view name = face_names[face];
  const std::string type = deck.get(keys.face_type[name]);
  if (type == "pressure") return {FaceKind::pressure, {}, deck.get(keys.face_pressure[name])};
  const auto key = keys.face_velocity[name];
  if (type == "velocity") return {FaceKind::velocity, deck::read_vector(deck, key, dimensions), {}};
  if (!deck.has(key.path)) return {};
  const VectorFormula velocity = deck::read_vector(deck, key, dimensions);
  if (!velocity[axis_of(face)].is_zero()) {
    deck.refuse(key.path, "would cross the wall; make that entry 0, or set type = \"velocity\"");
  }
  return {FaceKind::wall, velocity, {}};
}

}  // namespace

Problem read_problem(deck::Deck& deck, const Keys& keys, Precision precision) {
  Problem problem;
  Settings& settings = problem.settings;
  settings.grid = read_cubic_grid(deck, keys);
  const int dimensions = settings.grid.dimensions;
  settings.precision = precision;
  settings.lattice = read_lattice(deck, keys, dimensions);
  settings.collision = deck.get(keys.collision) == "bgk" ? CollisionKind::bgk : CollisionKind::trt;
  settings.compressible = deck.get(keys.equilibrium) == "compressible";
  settings.density = deck.get(keys.density);
  settings.viscosity = deck.get(keys.viscosity);
  settings.tau = read_tau(deck, keys, settings);
  if (settings.collision == CollisionKind::trt) {
    settings.magic = deck.find(keys.magic).value_or(default_magic(settings.tau));
  }
  settings.acceleration = deck::read_vector(deck, keys.acceleration, dimensions);
  settings.initial_velocity = deck::read_vector(deck, keys.initial_velocity, dimensions);
  for (int face = 0; face < face_count; ++face) {
    if (settings.is_boundary(face)) settings.faces[face] = read_face(deck, keys, face, dimensions);
  }
  problem.bodies = deck::read_bodies(deck, keys.geometry, settings.grid);
  settings.bodies = problem.bodies.shapes;

  const double dt = Units(settings).time;
  problem.steps = deck::read_step_count(deck, keys.time, dt);
  problem.steady = deck.find(keys.time.steady);
  problem.probes = deck::read_probes(deck, keys.probes, settings.grid);
  problem.reference = read_reference(deck, keys, settings, static_cast<double>(problem.steps) * dt);
  return problem;
}

}  // namespace kernos::lbm
