#include "kernos/cases/diffusion/materials.hpp"

#include <fmt/format.h>

#include "kernos/cases/diffusion/resolution.hpp"
#include "kernos/cases/diffusion/surfaces.hpp"
#include "kernos/cases/scene/geometry_checks.hpp"
#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/formats/images/cell_file.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::diffusion {
namespace {

geometry::Shared<CellValues> read_field(deck::Deck& deck, const FileKeys& keys, const Grid& grid,
                                        Range range, const std::string& usual_dataset) {
  const std::optional<io::Input> file = deck.find(keys.file);
  if (!file) return nullptr;
  CellValues field;
  try {
    const bool has_datasets = io::format_of(*file) == io::ImageFormat::hdf5;
    const auto dataset = has_datasets ? deck.find(keys.dataset) : std::nullopt;
    field = io::read_cell_values(*file, {dataset.value_or(""), usual_dataset}, grid);
  } catch (const InputError& error) {
    deck.refuse(keys.file.path, fmt::format("is unusable: {}", error.what()));
  }
  // Only conductivities come per axis.
  if (field.components > 1 && range != Range::not_negative)
    deck.refuse(keys.file.path, "holds a vector for each cell; it needs one number");
  const auto least = std::ranges::min_element(field.values);
  ranks::together([&] {
    if (range == Range::any || *least > 0 || (range != Range::positive && *least == 0)) return;
    const Index3 cell =
        grid.wrapped(field.box.cell_at((least - field.values.begin()) / field.components));
    deck.refuse(keys.file.path,
                fmt::format("holds {:g} {}; it must be {}", *least, cases::describe(cell, grid),
                            range == Range::positive ? "above 0" : "0 or more"));
  });
  return std::make_shared<const CellValues>(std::move(field));
}

// Returns the one of them that the deck has.
std::optional<std::string> at_most_one(const deck::Deck& deck,
                                       const std::vector<std::string>& paths) {
  std::optional<std::string> found;
  for (const std::string& path : paths) {
    if (!deck.has(path)) continue;
    if (found) deck.refuse(path, fmt::format("says again what {} says; keep one", *found));
    found = path;
  }
  return found;
}

class MaterialReader {
 public:
  MaterialReader(deck::Deck& deck, const MediumKeys& keys, Problem& problem)
      : deck_(deck), keys_(keys), problem_(problem), settings_(problem.settings) {}

  void read() {
    Medium& medium = settings_.medium;
    const Region background = read_background();
    std::vector<Region> regions{background};
    for (std::size_t k = 0; k < problem_.bodies.names.size(); ++k)
      regions.push_back(read_body(background, k));
    if (!conductivity_path_.empty() && !diffusivity_path_.empty()) {
      deck_.refuse(diffusivity_path_,
                   fmt::format("cannot be mixed with {}; give every material a conductivity",
                               conductivity_path_));
    }
    problem_.is_thermal = !conductivity_path_.empty();
    medium.materials.clear();
    for (const Region& region : regions) {
      const int label = static_cast<int>(medium.materials.size());
      if (!medium.labels || medium.labels->cells_with(label) > 0 || label > 0)
        refuse_incomplete(region);
      medium.materials.push_back(region.material);
      problem_.law_paths.push_back(region.law_paths);
    }
  }

 private:
  struct Region {
    Material material;
    std::string table;
    bool has_conductivity = false;
    bool has_capacity = false;
    std::array<std::string, 3> law_paths{};
  };

  bool has_conditions() const { return !settings_.has_axes(); }

  Formula checked(const std::string& path, Formula formula, int label = 0) {
    kernos::Region region = cases::region_of(settings_.grid);
    if (label > 0) region = region_around(problem_.bodies.shapes[label - 1], settings_.grid);
    const bool is_level = label > 0 && path == keys_.body_value[label - 1].path;
    problem_.formulas.push_back({path, formula, std::nullopt, label, region, is_level});
    return formula;
  }

  // `entry` turns a key into the region's own.
  template <class Entry>
  void read_numbers(Region& region, const MaterialKeys& keys, const Entry& entry) {
    Material& material = region.material;
    for (const bool is_thermal : {false, true}) {
      const auto& key = entry(is_thermal ? keys.conductivity : keys.diffusivity);
      if (!deck_.has(key.path)) continue;
      read_conductivity(key, material);
      region.law_paths[0] = key.path;
      material.takes_conductivity_field = false;
      region.has_conductivity = true;
      // An insulator is the same in both languages.
      if (is_thermal || !material.insulates())
        (is_thermal ? conductivity_path_ : diffusivity_path_) = key.path;
    }
    if (const auto capacity = deck_.find(entry(keys.capacity))) {
      if (capacity->varies_in_space() || capacity->varies_in_time())
        deck_.refuse(entry(keys.capacity).path,
                     "may depend on u alone; use bodies or a file for one that varies in space");
      material.capacity = capacity->is_constant() ? (*capacity)({}, 0) : 1;
      material.capacity_law =
          capacity->is_constant() || !has_conditions() ? std::nullopt : capacity;
      region.law_paths[1] = entry(keys.capacity).path;
      material.takes_capacity_field = false;
      region.has_capacity = true;
      capacity_path_ = entry(keys.capacity).path;
    }
    if (!has_conditions()) return;
    material.decay = deck_.find(entry(keys.decay)).value_or(material.decay);
    if (deck_.has(region.table + ".melting"))
      read_melting(entry(keys.melting_range), entry(keys.latent_heat), material);
    if (material.stores_unevenly() && material.decay != 0) {
      deck_.refuse(
          entry(keys.decay).path,
          "needs a constant capacity and no melting; write the loss as a source that depends on u");
    }
  }

  void read_conductivity(const Key<std::vector<Formula>>& key, Material& material) {
    const std::vector<Formula> given = deck_.get(key);
    const VectorFormula law = given.size() == 1
                                  ? VectorFormula{given[0], given[0], given[0]}
                                  : cases::read_vector(deck_, key, settings_.grid.dimensions);
    const bool is_constant = std::ranges::all_of(law, &Formula::is_constant);
    if (!is_constant && !has_conditions())
      deck_.refuse(key.path, "must be a number in this mode; a file can give one for each cell");
    for (int axis = 0; axis < 3; ++axis)
      material.conductivity[axis] = is_constant ? law[axis]({}, 0) : 0;
    material.conductivity_law = is_constant ? std::nullopt : std::optional(law);
  }

  void read_melting(const Key<std::vector<double>>& range_key, const Key<double>& heat_key,
                    Material& material) {
    const double latent_heat = deck_.get(heat_key);
    if (latent_heat == 0 && !deck_.has(range_key.path)) return;
    const std::vector<double> range = deck_.get(range_key);
    if (range.size() != 2 || !(range[1] - range[0] > 1e-9 * std::abs(range[0]))) {
      deck_.refuse(range_key.path,
                   "needs two values, the second above the first; for a pure substance take a "
                   "narrow range, such as 0.01 K");
    }
    if (material.takes_capacity_field)
      deck_.refuse(range_key.path, "needs a capacity that is no file");
    material.melting = {{range[0], range[1]}, latent_heat};
  }

  Region read_background() {
    const Grid& grid = settings_.grid;
    Medium& medium = settings_.medium;
    const auto given =
        at_most_one(deck_, {keys_.material.diffusivity.path, keys_.material.conductivity.path,
                            keys_.diffusivity_field.file.path, keys_.conductivity_field.file.path});
    at_most_one(deck_, {keys_.material.capacity.path, keys_.capacity_field.file.path});
    const bool is_thermal = given == keys_.conductivity_field.file.path;
    medium.conductivity_field =
        read_field(deck_, is_thermal ? keys_.conductivity_field : keys_.diffusivity_field, grid,
                   Range::not_negative, is_thermal ? "conductivity" : "diffusivity");
    medium.capacity_field =
        read_field(deck_, keys_.capacity_field, grid, Range::positive, "capacity");

    Region region{{.conductivity = {}}, keys_.paths.material};
    region.has_conductivity = region.material.takes_conductivity_field =
        !!medium.conductivity_field;
    region.has_capacity = region.material.takes_capacity_field = !!medium.capacity_field;
    if (region.has_conductivity)
      (is_thermal ? conductivity_path_ : diffusivity_path_) = given.value_or("");
    if (region.has_capacity) capacity_path_ = keys_.capacity_field.file.path;
    read_numbers(region, keys_.material, std::identity{});
    if (has_conditions())
      region.material.source =
          checked(region.law_paths[2] = keys_.source.path, deck_.get(keys_.source));
    return region;
  }

  Region read_body(Region region, std::size_t k) {
    region.table = keys_.paths.table_of(k + 1);
    // In a flow, a body that says nothing of heat is a closed wall like any other.
    if (settings_.has_live_flow() && !deck_.has(region.table))
      return {{.conductivity = {}}, region.table, true, true};
    const auto find = [&](const Key<Formula>& key) -> std::optional<Formula> {
      if (!has_conditions() || !deck_.has(key[k].path)) return std::nullopt;
      return checked(key[k].path, deck_.get(key[k]), static_cast<int>(k) + 1);
    };
    if (const auto held = find(keys_.body_value))
      return {{.held_value = held}, region.table, true, true};
    at_most_one(deck_, {keys_.body.diffusivity[k].path, keys_.body.conductivity[k].path});
    // A capsule does not melt with its wax.
    region.material.melting.reset();
    read_numbers(region, keys_.body, [k](const auto& key) { return key[k]; });
    region.law_paths[2] = at_most_one(deck_, {keys_.body_source[k].path, keys_.body_power[k].path})
                              .value_or(region.law_paths[2]);
    region.material.source = find(keys_.body_source).value_or(region.material.source);
    if (const auto power = find(keys_.body_power)) {
      if (power->varies_in_space())
        deck_.refuse(keys_.body_power[k].path,
                     "is a total, and cannot vary in space; give a source");
      region.material.source = problem_.powers[static_cast<int>(k) + 1] = *power;
    }
    region.material.initial_value = find(keys_.body_initial);
    return region;
  }

  void refuse_incomplete(const Region& region) const {
    if (!region.has_conductivity) {
      deck_.refuse(region.table + (problem_.is_thermal ? ".conductivity" : ".diffusivity"),
                   "is missing; give a diffusivity, or a conductivity and a capacity");
    }
    if (!capacity_path_.empty() && !diffusivity_path_.empty()) {
      deck_.refuse(capacity_path_, fmt::format("goes with a conductivity, but the deck gives {}",
                                               diffusivity_path_));
    }
    const bool needs_capacity = settings_.is_transient() || region.material.decay != 0 ||
                                (region.table == keys_.paths.material && deck_.has("advection"));
    if (problem_.is_thermal && needs_capacity && !region.has_capacity)
      deck_.refuse_missing(region.table + ".capacity");
  }

  deck::Deck& deck_;
  const MediumKeys& keys_;
  Problem& problem_;
  Settings& settings_;
  std::string diffusivity_path_, conductivity_path_, capacity_path_;  // one of each that is given
};

}  // namespace

void read_materials(deck::Deck& deck, const MediumKeys& keys, Problem& problem) {
  Settings& settings = problem.settings;
  problem.paths = keys.paths;
  if (!problem.bodies.names.empty()) {
    settings.medium.labels =
        std::make_shared<const geometry::Labels>(settings.grid, problem.bodies.shapes);
    if (!problem.is_curved)
      cases::refuse_invisible_bodies(deck, problem.bodies, settings.grid, *settings.medium.labels);
  }
  if (!settings.raw_weights) {
    MaterialReader(deck, keys, problem).read();
    read_surfaces(deck, keys, problem);
  }
  if (settings.has_axes()) return;
  at_most_one(deck, {keys.initial_value.path, keys.initial_field.file.path});
  settings.initial_field = read_field(deck, keys.initial_field, settings.grid, Range::any,
                                      settings.has_live_flow() ? "temperature" : "value");
  if (settings.initial_field) return;
  settings.initial_value = deck.get(keys.initial_value);
  cases::value_range(deck, keys.initial_value.path, settings.initial_value, settings.grid, {}, 0,
                     [&](const Index3& cell) { return settings.medium.label(cell) == 0; });
}

}  // namespace kernos::diffusion
