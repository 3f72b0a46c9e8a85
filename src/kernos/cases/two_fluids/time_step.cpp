#include "kernos/cases/two_fluids/time_step.hpp"

#include <fmt/format.h>

#include "kernos/lbm/units.hpp"

namespace kernos::two_fluids {
namespace {

struct Limit {
  std::string cause;
  double usual;               // the step that is taken if the deck gives none
  double longest = HUGE_VAL;  // that is stable
};

// Of the heavy fluid through the whole domain, along the axes that are not periodic.
double falling_speed(const Settings& settings) {
  const lbm::Settings& flow = settings.flow;
  const double buoyant = 1 - settings.light_density() / settings.heavy_density();
  double work = 0;
  for (int axis = 0; axis < flow.grid.dimensions; ++axis) {
    const double push = flow.grid.periodic[axis] ? 0 : flow.accelerations()[axis]({}, 0);
    work += (buoyant * std::abs(flow.gravity[axis]) + std::abs(push)) * flow.grid.length(axis);
  }
  return std::sqrt(2 * work);
}

bool speeds_vary(const lbm::Settings& flow) {
  const auto face_varies = [](const lbm::Face& face) {
    return std::ranges::any_of(face.velocity, &Formula::varies_in_time);
  };
  const auto opening_varies = [](const lbm::Opening& opening) {
    return !opening.sets_pressure() && opening.varies_in_time();
  };
  return std::ranges::any_of(flow.faces, face_varies) ||
         std::ranges::any_of(flow.openings, opening_varies);
}

// Each is the step at which a speed comes to so many cells a step. One of 0 limits nothing.
std::vector<Limit> limits_of(const Settings& settings, const lbm::Reference& reference) {
  const double dx = settings.flow.grid.spacing[0];
  const double heavy = settings.heavy_density();
  const double falling = falling_speed(settings);
  const double ripple = std::sqrt(settings.second.tension / (heavy * dx));
  const double diffusing = std::max(settings.flow.viscosity, settings.second.viscosity) / dx;
  return {{"speed", 0.05 * dx / reference.velocity.value_or(0)},
          {"tension", 0.1 * dx / ripple, 0.2 * dx / ripple},
          {"gravity", 0.07 * dx / falling, 0.2 * dx / falling},
          {"pressure", 0.15 * dx / std::sqrt(norm(reference.pressure_drop) / heavy)},
          {"viscosity", dx / 6 / diffusing}};
}

}  // namespace

void choose_time_step(deck::Deck& deck, const lbm::Keys& keys, Problem& problem) {
  lbm::Settings& flow = problem.settings;
  const lbm::Reference reference = lbm::read_reference(deck, keys, flow, 0);
  const std::vector<Limit> limits = limits_of(problem.both(), reference);
  const Limit& least = *std::ranges::min_element(limits, {}, &Limit::usual);
  const double dx = flow.grid.spacing[0];
  const auto tau_at = [&](double dt) { return 0.5 + 3 * flow.viscosity * dt / (dx * dx); };
  const bool gives_tau = deck.has(keys.tau.path);
  if (!gives_tau && !deck.has(keys.lattice_velocity.path)) {
    if (!reference.velocity && speeds_vary(flow)) {
      deck.refuse(keys.reference_velocity.path,
                  "is missing, and the given speeds change in time; the time step follows from it");
    }
    flow.tau = tau_at(least.usual);
    problem.step_limit = "the " + least.cause;
    return;
  }
  flow.tau = lbm::read_tau(deck, keys, flow);
  problem.step_limit = gives_tau ? keys.tau.path : keys.lattice_velocity.path;
  const double dt = lbm::Units(flow).time;
  const Limit& hardest = *std::ranges::min_element(limits, {}, &Limit::longest);
  if (dt <= hardest.longest) return;
  deck.refuse(
      problem.step_limit,
      fmt::format("gives a step of {:.3g}, and the {} allows at most {:.3g}; set it to "
                  "{:.{}g}, or remove it to have the step chosen",
                  dt, hardest.cause, hardest.longest,
                  gives_tau ? tau_at(least.usual) : reference.velocity.value() * least.usual / dx,
                  gives_tau ? 3 - static_cast<int>(std::log10(tau_at(least.usual) - 0.5)) : 2));
}

}  // namespace kernos::two_fluids
