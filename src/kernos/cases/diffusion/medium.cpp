#include "kernos/cases/diffusion/medium.hpp"

#include <fmt/format.h>

#include "kernos/cases/diffusion/laws.hpp"
#include "kernos/cases/diffusion/materials.hpp"
#include "kernos/cases/diffusion/resolution.hpp"
#include "kernos/cases/diffusion/surfaces.hpp"
#include "kernos/cases/scene/geometry_checks.hpp"
#include "kernos/core/host_memory.hpp"
#include "kernos/geometry/cuts/outline.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::diffusion {

void read_medium(deck::Deck& deck, const MediumKeys& keys, const cases::Context& context,
                 Problem& problem) {
  const Grid& grid = problem.grid;
  // A checkpoint from before cells were cut goes on as it began.
  problem.is_curved = deck.find(keys.surfaces) != "staircase" && context.began_with("is_curved") &&
                      std::ranges::any_of(problem.bodies.shapes, geometry::has_surface);
  if (!problem.is_curved)
    problem.warnings = cases::find_thin_parts(deck, problem.bodies, grid, true);
  // The labels take host memory before the solver's needs are known.
  if (!problem.bodies.names.empty()) {
    cases::require_memory(deck, "domain.cells", static_cast<double>(grid.owned.size()),
                          static_cast<double>(host_memory_available()) / ranks::count_on_node());
  }
  read_materials(deck, keys, problem);
  if (!problem.is_curved) warn_of_coarse_cells(deck, keys, problem);
}

void read_face(deck::Deck& deck, const MediumKeys& keys, int face, std::string_view type,
               Problem& problem) {
  Settings& settings = problem.settings;
  const std::string_view name = face_names[face];
  const auto read = [&](const Key<Formula>& key) {
    return problem.formulas
        .emplace_back(GivenFormula{
            key[name].path, deck.get(key[name]), face, 0, cases::region_of(settings.grid, face),
            key.path == keys.face_value.path || key.path == keys.face_ambient.path})
        .formula;
  };
  Face& condition = settings.faces[face];
  if (type == "flux") condition = {FaceKind::flux, read(keys.face_flux)};
  if (type == "value") condition = {FaceKind::value, read(keys.face_value)};
  if (type == "inflow") condition = {FaceKind::inflow, read(keys.face_value)};
  if (type == "outflow") condition = {FaceKind::outflow};
  if (type == "convection") {
    condition = {FaceKind::convection, read(keys.face_ambient)};
    if (deck.has(keys.face_transfer[name].path) || !deck.has(keys.face_emissivity[name].path))
      condition.transfer = read(keys.face_transfer);
    condition.emissivity =
        read_emissivity(deck, keys, keys.face_emissivity[name], condition.given, settings.grid);
  }
}

void finish_medium(deck::Deck& deck, const MediumKeys& keys, bool has_start, Problem& problem) {
  const Medium& medium = problem.settings.medium;
  settle_laws(deck, problem, has_start);
  cut_cells(deck, keys, problem);
  problem.bodies.shapes.clear();
  problem.tracks_bodies =
      !problem.powers.empty() || !medium.contacts.empty() ||
      medium.any([](const Material& own) { return own.surface || own.has_laws(); });
}

void check_formulas(const deck::Deck& deck, const Problem& problem) {
  const Settings& settings = problem.settings;
  const double end = settings.is_transient() ? static_cast<double>(problem.steps) * settings.dt : 0;
  for (const GivenFormula& given : problem.formulas) {
    const std::string& path = given.path;
    if (!settings.is_transient() && given.formula.varies_in_time())
      deck.refuse(path, "depends on t, but a steady state has no time; remove t");
    const cases::ValueRange range = cases::value_range(
        deck, path, given.formula, settings.grid, given.face, end, [&](const Index3& cell) {
          return given.face || settings.medium.label(cell) == given.label;
        });
    if (path.ends_with(".h") && range.least < 0)
      deck.refuse(path, fmt::format("must be 0 or more, but reaches {:g}", range.least));
  }
}

}  // namespace kernos::diffusion
