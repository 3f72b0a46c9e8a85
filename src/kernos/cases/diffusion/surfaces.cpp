#include "kernos/cases/diffusion/surfaces.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/diffusion/resolution.hpp"
#include "kernos/cases/scene/geometry_checks.hpp"
#include "kernos/diffusion/network/network.hpp"
#include "kernos/geometry/cuts/outline.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::diffusion {
namespace {

std::string surface_path(const MediumKeys& keys, int label) {
  return keys.paths.table_of(label) + ".surface";
}

// Each key that it leaves out is the background's.
Surface read_surface(deck::Deck& deck, const MediumKeys& keys, Problem& problem, int label) {
  const MaterialKeys& own = label == 0 ? keys.material : keys.body;
  const auto entry = [&]<class Value>(const Key<Value>& key) {
    return label == 0 ? key : key[label - 1];
  };
  const Grid& grid = problem.settings.grid;
  Surface surface = problem.settings.medium.materials[0].surface.value_or(Surface{});
  const auto read = [&](const Key<Formula>& key, Formula& formula) {
    if (!deck.has(entry(key).path)) return;
    formula = deck.get(entry(key));
    const Region region =
        label > 0 ? region_around(problem.bodies.shapes[label - 1], grid) : cases::region_of(grid);
    problem.formulas.push_back(
        {entry(key).path, formula, std::nullopt, label, region, &formula == &surface.ambient});
  };
  read(own.transfer, surface.transfer);
  read(own.ambient, surface.ambient);
  read(own.flux, surface.flux);
  const bool has_ambient =
      deck.has(entry(own.ambient).path) || deck.has(keys.material.ambient.path);
  if (!has_ambient && (deck.has(entry(own.transfer).path) || deck.has(entry(own.emissivity).path)))
    deck.refuse_missing(entry(own.ambient).path);
  if (deck.has(entry(own.emissivity).path))
    surface.emissivity = read_emissivity(deck, keys, entry(own.emissivity), surface.ambient, grid);
  return surface;
}

void read_contacts(deck::Deck& deck, const MediumKeys& keys, Problem& problem) {
  Medium& medium = problem.settings.medium;
  std::vector<std::string> names{"background"};
  std::ranges::copy(problem.bodies.names, std::back_inserter(names));
  for (std::size_t k = 0; k < deck.entry_count("contact"); ++k) {
    const std::string path = keys.contact_between[k].path;
    const std::vector<std::string> pair = deck.get(keys.contact_between[k]);
    if (pair.size() != 2 || pair[0] == pair[1])
      deck.refuse(path, "needs the names of two different bodies");
    Contact contact{{}, deck.get(keys.contact_resistance[k])};
    for (const int side : {0, 1}) {
      // A body may have taken the background's name.
      const auto found = std::find(names.rbegin(), names.rend(), pair[side]);
      if (found == names.rend())
        deck.refuse(path, fmt::format("names '{}', but there are only '{}'", pair[side],
                                      fmt::join(names, "', '")));
      contact.labels[side] = static_cast<int>(names.rend() - found) - 1;
      if (medium.materials[contact.labels[side]].insulates())
        deck.refuse(
            path, fmt::format("names '{}', which is an insulator; give the other a surface instead",
                              pair[side]));
    }
    for (const Contact& earlier : medium.contacts) {
      if (std::ranges::is_permutation(earlier.labels, contact.labels))
        deck.refuse(path, "repeats an earlier contact; add their resistances up");
    }
    medium.contacts.push_back(contact);
  }
}

void refuse_idle_surfaces(const deck::Deck& deck, const MediumKeys& keys, const Problem& problem) {
  const Medium& medium = problem.settings.medium;
  const auto area_of = [&](int label) {
    return medium.network ? medium.network->surface_areas[label] : 0;
  };
  double anywhere = 0;
  for (int label = 0; label < std::ssize(medium.materials); ++label) anywhere += area_of(label);
  for (int label = 0; label < std::ssize(problem.law_paths); ++label) {
    if (!deck.has(surface_path(keys, label)) || (label == 0 ? anywhere : area_of(label)) > 0)
      continue;
    deck.refuse(surface_path(keys, label),
                "applies where a conductor borders an insulator, and there is no such place; give "
                "the air or the solid around it a conductivity of 0");
  }
  for (std::size_t k = 0; k < medium.contacts.size(); ++k) {
    if (medium.contacts[k].resistance > 0 &&
        (!medium.network || medium.network->contact_areas[k] == 0))
      deck.refuse(keys.contact_between[k].path,
                  "names two that do not touch; check their places for a gap");
  }
}

// A point on an insulator's surface reads the conductor.
int label_of_probe(const Problem& problem, const Vector3& point) {
  const Grid& grid = problem.settings.grid;
  const std::vector<geometry::Shape>& shapes = problem.bodies.shapes;
  const auto label_at = [&](const Vector3& at) {
    const Index3 cell = grid.cell_of(at);
    const int of_cell = static_cast<int>(
        ranks::sum_of(grid.owned.contains(cell) ? problem.settings.medium.label(cell) : 0.0));
    for (auto label = static_cast<int>(shapes.size()); label > 0; --label) {
      const bool is_exact = problem.is_curved && geometry::has_surface(shapes[label - 1]);
      if (is_exact ? geometry::holds(shapes[label - 1], grid, at) : label == of_cell) return label;
    }
    return of_cell > std::ssize(shapes) ? of_cell : 0;
  };
  const auto insulates = [&](int label) {
    return problem.settings.medium.materials[label].insulates();
  };
  const int own = label_at(point);
  for (int face = 0; face < 2 * grid.dimensions && insulates(own); ++face) {
    Vector3 beside = point;
    beside[axis_of(face)] += (is_high(face) ? 0.05 : -0.05) * grid.spacing[axis_of(face)];
    if (const int other = label_at(grid.clamped(beside)); !insulates(other)) return other;
  }
  return own;
}

}  // namespace

double read_emissivity(deck::Deck& deck, const MediumKeys& keys, const Key<double>& key,
                       const Formula& ambient, const Grid& grid) {
  const double emissivity = deck.find(key).value_or(0);
  if (emissivity == 0) return 0;
  if (emissivity > 1) deck.refuse(key.path, "must be from 0 to 1");
  const std::string unit = deck.find(keys.value_unit).value_or("");
  const double level = ambient(grid.centre(Index3{}), 0);
  if (level < 0 || unit.ends_with('C') || unit.ends_with('F'))
    deck.refuse(key.path, "needs all values in kelvin; add 273.15 to those in degrees Celsius");
  // Outer space is colder, and a room warmer.
  if (level > 5 && level < 70 && unit != "K") {
    deck.warn(
        fmt::format("{} radiates to an ambient of {:g} kelvin; if that is in degrees Celsius, add "
                    "273.15 to all values, and if not set output.units.value = \"K\"",
                    deck.quote(key.path), level));
  }
  return emissivity;
}

void read_surfaces(deck::Deck& deck, const MediumKeys& keys, Problem& problem) {
  std::vector<Material>& materials = problem.settings.medium.materials;
  for (int label = 0; label < std::ssize(materials) && !problem.settings.has_axes(); ++label) {
    if (materials[label].held_value) continue;
    if (deck.has(surface_path(keys, label))) {
      materials[label].surface = read_surface(deck, keys, problem, label);
    } else if (materials[label].conducts()) {
      materials[label].surface = materials[0].surface;
    }
  }
  read_contacts(deck, keys, problem);
}

void cut_cells(const deck::Deck& deck, const MediumKeys& keys, Problem& problem) {
  const Grid& grid = problem.settings.grid;
  Medium& medium = problem.settings.medium;
  medium.network =
      find_network(problem.settings,
                   problem.is_curved ? problem.bodies.shapes : std::span<const geometry::Shape>());
  if (problem.is_curved) {
    std::vector<bool> is_seen;
    for (int label = 1; label < std::ssize(medium.materials); ++label)
      is_seen.push_back(cells_filled(medium, grid, label) > 0);
    cases::refuse_invisible_bodies(deck, problem.bodies, grid, *medium.labels, is_seen);
  }
  refuse_idle_surfaces(deck, keys, problem);
  if (medium.network && medium.network->is_overfull) {
    problem.warnings.emplace_back(
        "in some cells more surfaces meet than can be cut, so those are staircases; refine the "
        "grid, or join thin layers into one");
  }
  for (const auto& [label, power] : problem.powers) {
    const double volume = cells_filled(medium, grid, label) * grid.cell_volume();
    std::vector<Instruction> program = power.program();
    program.insert(program.end(), {{Operation::constant, volume}, {Operation::divide, 0}});
    medium.materials[label].source =
        power.is_constant() ? Formula(power({}, 0) / volume) : Formula(program);
  }
  for (const Vector3& point : medium.network ? problem.probes.points : std::vector<Vector3>())
    problem.probe_labels.push_back(label_of_probe(problem, point));
}

}  // namespace kernos::diffusion
