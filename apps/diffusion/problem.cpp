#include "problem.hpp"

#include <fmt/format.h>

#include "kernos/diffusion/scheme.hpp"

namespace kernos::diffusion {
namespace {

void read_material(deck::Deck& deck, const Keys& keys, Settings& settings) {
  const int dimensions = settings.grid.dimensions;
  const bool has_weights = deck.has("diffusion.weights");
  const bool has_conductivity = deck.has(keys.conductivity.path);
  if (has_weights ? deck.has("material") : has_conductivity && deck.has(keys.diffusivity.path)) {
    deck.refuse(has_weights ? "diffusion.weights" : keys.conductivity.path,
                "is one of two descriptions of the material; keep one");
  }
  if (has_weights) {
    Weights& weights = settings.raw_weights.emplace();
    weights.centre = deck.get(keys.center_weight);
    for (int face = 0; face < face_count; ++face) {
      weights.neighbours[face] = deck.get(keys.neighbour_weights[face]);
    }
  } else if (has_conductivity) {
    settings.conductivity = deck::read_per_axis(deck, keys.conductivity, dimensions);
    settings.capacity = deck.get(keys.capacity);
  } else {
    settings.conductivity = deck::read_per_axis(deck, keys.diffusivity, dimensions);
  }
}

const deck::Key<Formula>& key_of(const Keys& keys, FaceKind kind) {
  return kind == FaceKind::value ? keys.face_value : keys.face_flux;
}

void read_faces(deck::Deck& deck, const Keys& keys, Settings& settings) {
  for (int face = 0; face < 2 * settings.grid.dimensions; ++face) {
    if (settings.grid.periodic[axis_of(face)]) continue;
    const std::string_view name = face_names[face];
    const FaceKind kind =
        deck.get(keys.face_type[name]) == "value" ? FaceKind::value : FaceKind::flux;
    const auto key = key_of(keys, kind)[name];
    settings.faces[face] = {kind, deck.get(key)};
    if (settings.raw_weights && kind == FaceKind::flux && settings.is_driven(face)) {
      deck.refuse(key.path, "has no meaning for raw weights; give a material instead");
    }
  }
}

double read_time_step(deck::Deck& deck, const Keys& keys, const Settings& settings,
                      const run::Json* saved) {
  const double limit = stable_limit(settings);
  if (const auto dt = deck.find(keys.dt)) {
    if (!settings.raw_weights && *dt > limit * (1 + 1e-12)) {
      deck.refuse(keys.dt.path,
                  fmt::format("is above the stable limit {:.6g}; lower it, or remove it "
                              "to have a stable step chosen",
                              limit));
    }
    return *dt;
  }
  if (saved != nullptr) return saved->at("dt");
  if (settings.raw_weights) return 1;
  const double dt = std::isfinite(limit) ? default_step(settings) : 1;
  const double end = deck.find(keys.time.end).value_or(0);
  return end > 0 ? end / std::ceil(end / dt) : dt;
}

}  // namespace

Problem read_problem(deck::Deck& deck, const Keys& keys, const run::Context& context) {
  Problem problem;
  Settings& settings = problem.settings;
  settings.grid = deck::read_grid(deck, keys.domain, keys.face_type);
  settings.precision = context.precision;
  read_material(deck, keys, settings);
  read_faces(deck, keys, settings);
  settings.initial_value = deck.get(keys.initial_value);
  settings.dt = read_time_step(deck, keys, settings, context.saved);
  problem.steps = deck::read_step_count(deck, keys.time, settings.dt);
  problem.steady = deck.find(keys.time.steady);
  problem.probes = deck::read_probes(deck, keys.probes, settings.grid);

  deck::peak_value(deck, keys.initial_value.path, settings.initial_value, settings.grid, {}, 0);
  for (int face = 0; face < face_count; ++face) {
    const Face& given = settings.faces[face];
    deck::peak_value(deck, key_of(keys, given.kind)[face_names[face]].path, given.given,
                     settings.grid, face, static_cast<double>(problem.steps) * settings.dt);
  }
  return problem;
}

}  // namespace kernos::diffusion
