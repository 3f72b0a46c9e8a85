#include "kernos/cases/permeability/problem.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/lbm/obstacle_checks.hpp"
#include "kernos/cases/scene/effective.hpp"
#include "kernos/formats/images/voxel_size.hpp"

namespace kernos::lbm {
namespace {

// So that one --set turns a deck that steps into one for its permeability.
void pass_over_steps(deck::Deck& deck, const Keys& keys) {
  std::vector<std::string> ignored;
  for (const std::string& table :
       std::vector<std::string>{"fluid", "time", "reference", keys.tau.path,
                                keys.lattice_velocity.path, keys.lattice.path, keys.collision.path,
                                keys.magic.path, keys.equilibrium.path, keys.layout.path}) {
    if (deck.pass_over(table))
      ignored.push_back(table.find('.') == std::string::npos ? '[' + table + ']' : table);
  }
  if (ignored.empty()) return;
  deck.warn(fmt::format("the permeability is the sample's alone, so this mode ignores {}",
                        fmt::join(ignored, ", ")));
}

// A spacing that the deck gives is in metres unless it says otherwise. A header's may be in
// anything.
void read_unit(deck::Deck& deck, const Keys& keys, PermeabilityProblem& problem) {
  if (!problem.has_spacing) return;
  problem.unit =
      deck.find(keys.outputs.pictures.length_unit).value_or(problem.header_unit.value_or(""));
  problem.metres = problem.unit.empty() && !problem.header_unit ? 1 : io::metres_in(problem.unit);
}

}  // namespace

PermeabilityProblem read_permeability(deck::Deck& deck, const Keys& keys, Precision precision) {
  if (precision == Precision::float16)
    deck.refuse("precision", "is too coarse for a permeability; use \"single\"");
  pass_over_steps(deck, keys);
  PermeabilityProblem problem;
  static_cast<cases::Scene&>(problem) =
      cases::read_scene(deck, keys.scene, geometry::Filling::sheet);
  const Grid& grid = problem.grid;
  require_cubic_cells(deck, problem);
  for (int face = 0; face < 2 * grid.dimensions; ++face) {
    if (problem.face_types[face] == "wall" || problem.face_types[face] == "periodic") continue;
    deck.refuse(keys.scene.face_type[face_names[face]].path,
                "has no place in permeability mode, which opens each axis's two faces in turn; "
                "remove it, or make it \"periodic\"");
  }
  if (!problem.probes.names.empty()) deck.refuse_unused(keys.scene.probes.at[0].path);

  Settings& settings = problem.settings;
  settings.grid = grid;
  settings.precision = precision;
  settings.lattice = grid.dimensions == 2 ? LatticeKind::d2q9 : LatticeKind::d3q19;
  settings.curved_walls = deck.get(keys.walls) == "curved";
  for (const geometry::Shape& shape : problem.bodies.shapes) settings.bodies.push_back({shape});

  problem.axes = cases::read_axes(deck, keys.axes, grid);
  if (problem.axes.empty()) deck.refuse(keys.axes.path, "names no axis");
  problem.tolerance = deck.get(keys.tolerance);
  if (problem.tolerance > 0.1) deck.refuse(keys.tolerance.path, "must be 0.1 or less");
  problem.wants_tensor = std::ssize(problem.axes) == grid.dimensions &&
                         std::ranges::count(grid.periodic, true) == grid.dimensions;
  read_unit(deck, keys, problem);
  // The last axis should lie in the picture.
  problem.pictures = read_pictures(deck, keys.outputs, grid, problem.axes.back() == 2 ? 1 : 2);
  if (deck.find(keys.outputs.slice_field) == "vorticity")
    deck.refuse(keys.outputs.slice_field.path, "is not found in permeability mode");
  if (problem.pictures && !problem.unit.empty()) problem.pictures->slice.length_unit = problem.unit;
  return problem;
}

}  // namespace kernos::lbm
