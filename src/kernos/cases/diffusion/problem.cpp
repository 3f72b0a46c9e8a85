#include "kernos/cases/diffusion/problem.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/diffusion/advection.hpp"
#include "kernos/cases/diffusion/medium.hpp"
#include "kernos/cases/diffusion/pulses.hpp"
#include "kernos/cases/scene/effective.hpp"
#include "kernos/diffusion/network/network.hpp"
#include "kernos/diffusion/solver.hpp"
#include "kernos/diffusion/time_step.hpp"
#include "kernos/formats/images/image.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::diffusion {
namespace {

Method read_method(deck::Deck& deck, const Keys& keys) {
  const std::string mode = deck.get(keys.mode);
  if (mode == "electrode") return Method::electrode;
  if (mode != "transient") return mode == "steady" ? Method::steady : Method::effective;
  return deck.get(keys.method) == "implicit" ? Method::implicit_steps : Method::explicit_steps;
}

Stopping read_stopping(deck::Deck& deck, const Keys& keys, const Settings& settings) {
  const bool has_limit = deck.has(keys.max_iterations.path);
  Stopping stopping{deck.find(keys.tolerance).value_or(settings.has_axes() ? 1e-6 : 1e-8),
                    deck.get(keys.max_iterations)};
  // A sharp streak takes about an iteration for each cell along it.
  if (!has_limit && deck.has("advection")) stopping.most_iterations *= 10;
  if (stopping.tolerance > 0.01) deck.refuse(keys.tolerance.path, "must be 0.01 or less");
  return stopping;
}

void read_weights(deck::Deck& deck, const Keys& keys, Settings& settings) {
  if (deck.has("material") || deck.has("geometry"))
    deck.refuse("diffusion.weights", "is one of two descriptions of the material; keep one");
  if (settings.method != Method::explicit_steps)
    deck.refuse("diffusion.weights", "describes an explicit step; give a material instead");
  Weights& weights = settings.raw_weights.emplace();
  weights.centre = deck.get(keys.center_weight);
  for (int face = 0; face < face_count; ++face) {
    weights.neighbours[face] = deck.get(keys.neighbour_weights[face]);
  }
}

void read_faces(deck::Deck& deck, const Keys& keys, Problem& problem) {
  Settings& settings = problem.settings;
  for (int face = 0; face < 2 * settings.grid.dimensions; ++face) {
    if (settings.grid.periodic[axis_of(face)]) continue;
    const std::string_view name = face_names[face];
    const std::string& type = problem.face_types[face];
    if (settings.has_axes()) {
      if (type == "flux") continue;
      deck.refuse(keys.scene.face_type[name].path,
                  fmt::format("has no place in {} mode, which holds each axis's faces in turn; "
                              "remove it, or make it \"periodic\"",
                              deck.get(keys.mode)));
    }
    read_face(deck, keys.medium, face, type, problem);
    // kernos_set has taken these together since its first release.
    if (settings.raw_weights && !deck.is_implied() && type != "value" && settings.is_driven(face)) {
      deck.refuse(problem.formulas.back().path,
                  "has no meaning for raw weights; give a material instead");
    }
  }
}

// A layer that no cell's centre lies in may be far faster than the cells tell. Steps are stable
// all the same, but need some thousands to follow it.
double longest_for_layers(const Settings& settings, double end) {
  double longest = HUGE_VAL;
  for (int label = 0; label < std::ssize(settings.medium.materials) && settings.medium.network;
       ++label) {
    const Material& own = settings.medium.materials[label];
    if (!own.conducts() || cells_filled(settings.medium, settings.grid, label) == 0) continue;
    double rate = 0;
    for (int axis = 0; axis < 3; ++axis)
      rate += 2 * own.conductivity[axis] * settings.exchange_factor(axis);
    if (!own.takes_capacity_field)
      longest = std::min(longest, std::max(10 * own.capacity / rate, end / 2000));
  }
  return longest;
}

double read_time_step(deck::Deck& deck, const Keys& keys, Problem& problem,
                      const cases::Json* saved) {
  const Settings& settings = problem.settings;
  const std::optional<double> given = deck.find(keys.dt);
  if (settings.raw_weights) return given.value_or(1);
  const bool is_explicit = settings.method == Method::explicit_steps;
  if (given && (!is_explicit || settings.has_laws())) return *given;

  const StepLimits limits = step_limits(settings);
  if (is_explicit && !settings.has_laws()) problem.stable_limit = limits.stable;
  if (given && *given > limits.stable * (1 + 1e-12)) {
    deck.refuse(
        keys.dt.path,
        fmt::format("is above the stable limit {:.6g}; lower it, remove it to have a stable "
                    "step chosen, or set diffusion.method = \"implicit\"",
                    limits.stable));
  }
  if (given) return *given;
  if (saved != nullptr) return saved->at("dt");
  const double end = problem.duration.end.value_or(0);
  const double longest = std::min(limits.default_step(), longest_for_layers(settings, end));
  const double dt = std::isfinite(longest) ? longest : 1;
  if (!is_explicit) return end > 0 ? end / 200 : 100 * dt;
  // A step that is merely stable would not follow a source or a decay.
  const bool is_driven =
      settings.medium.has_sources() || settings.medium.has_decay() || settings.has_laws() ||
      settings.medium.any([](const Material& own) { return own.surface.has_value(); });
  return end > 0 ? end / std::max(std::ceil(end / dt), is_driven ? 1000.0 : 1.0) : dt;
}

// So that one --set turns a transient deck into its steady state.
void pass_over_time(deck::Deck& deck, const Keys& keys, Problem& problem) {
  if (!deck.has("time") && !deck.has(keys.method.path)) return;
  deck.find(keys.method);
  deck.find(keys.dt);
  problem.duration = {};
  problem.warnings.emplace_back("this mode has no time, and ignores [time] and diffusion.method");
}

void read_steps(deck::Deck& deck, const Keys& keys, Problem& problem, const cases::Json* saved) {
  Settings& settings = problem.settings;
  if (settings.is_transient()) {
    settings.dt = read_time_step(deck, keys, problem, saved);
    const bool is_free = !deck.has(keys.dt.path) && saved == nullptr && !settings.raw_weights;
    if (is_free) shorten_step_for_pulses(deck, problem);
    problem.steps = problem.duration.step_count(deck, settings.dt);
    warn_of_missed_pulses(deck, problem);
    return;
  }
  pass_over_time(deck, keys, problem);
  if (settings.has_axes())
    settings.effective_axes = cases::read_axes(deck, keys.axes, settings.grid);
  for (const int axis : settings.effective_axes) {
    if (settings.method == Method::electrode && settings.grid.periodic[axis])
      deck.refuse(
          keys.axes.path,
          fmt::format("must leave out {}, since a periodic axis has no separator", "xyz"[axis]));
  }
  problem.steps = std::max<std::int64_t>(std::ssize(settings.effective_axes), 1);
}

}  // namespace

Problem read_problem(deck::Deck& deck, const Keys& keys, const cases::Context& context) {
  Problem problem;
  Settings& settings = problem.settings;
  settings.precision = context.precision;
  settings.method = read_method(deck, keys);
  static_cast<cases::Scene&>(problem) =
      cases::read_scene(deck, keys.scene, geometry::Filling::layer);
  const Grid& grid = settings.grid = problem.grid;
  if (settings.method != Method::explicit_steps) {
    settings.stopping = read_stopping(deck, keys, settings);
    if (ranks::any(grid.with_ghosts().size() > most_cells_in_a_solve)) {
      deck.refuse(keys.scene.domain.cells.path,
                  fmt::format("makes more than the {} cells that a solve can take on one rank",
                              most_cells_in_a_solve));
    }
  }
  const bool has_start = deck.has("initial");
  if (deck.has("diffusion.weights")) read_weights(deck, keys, settings);
  read_medium(deck, keys.medium, context, problem);
  read_faces(deck, keys, problem);
  read_advection(deck, keys, problem);
  if (settings.advection) settings.advection->keeps_inflow = context.began_with("keeps_inflow");
  finish_medium(deck, keys.medium, has_start, problem);
  read_steps(deck, keys, problem, context.saved);
  check_formulas(deck, problem);

  const bool is_effective = settings.has_axes();
  if (is_effective && !problem.probes.names.empty())
    deck.refuse_unused(keys.scene.probes.at[0].path);
  problem.wants_flux = !settings.raw_weights && deck.get(keys.flux);
  // The last axis's gradient should lie in the picture.
  problem.pictures =
      keys.pictures.read(deck, grid, is_effective && settings.effective_axes.back() == 2 ? 1 : 2);
  const std::string unit = deck.find(keys.medium.value_unit).value_or("");
  // An effective run drives its own value, from 1 to 0.
  if (problem.pictures) problem.pictures->slice.quantity = {"value", is_effective ? "" : unit};
  return problem;
}

std::optional<std::string> deck_for_image(const io::Path& file) {
  if (!io::is_image(file)) return std::nullopt;
  return fmt::format(R"(diffusion.mode = "effective"
material.diffusivity = 0
geometry = [{{ name = "phase", shape = "image", file = {}, diffusivity = 1 }}]
)",
                     deck::quoted(file.string()));
}

}  // namespace kernos::diffusion
