#include "kernos/cases/two_fluids/description.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/lbm/description.hpp"
#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/lbm/two_fluids/scales.hpp"

namespace kernos::two_fluids {
namespace {

// With the denser fluid's properties, as is usual for both bubbles and drops.
void add_numbers(const Problem& problem, cases::Plan& plan) {
  const Settings settings = problem.both();
  const double density = settings.heavy_density();
  const double viscosity = density * (density > settings.flow.density ? settings.second.viscosity
                                                                      : settings.flow.viscosity);
  const double tension = settings.second.tension;
  const double length = problem.reference.length;
  const double speed = problem.reference.velocity.value_or(NAN);
  const double weight = (density - settings.light_density()) *
                        norm(plus(settings.flow.gravity, settings.flow.acceleration));
  const std::array<std::tuple<const char*, const char*, double>, 5> numbers{
      {{"bond", "Bond", weight * length * length / tension},
       {"capillary", "capillary", viscosity * speed / tension},
       {"weber", "Weber", density * speed * speed * length / tension},
       {"ohnesorge", "Ohnesorge", viscosity / std::sqrt(density * tension * length)},
       {"reynolds", "Reynolds", density * speed * length / viscosity}}};
  std::vector<std::string> parts;
  for (const auto& [key, name, value] : numbers) {
    plan.derived[key] = std::isfinite(value) ? cases::Json(value) : cases::Json();
    if (!std::isnan(value)) parts.push_back(fmt::format("{} {:.4g}", name, value));
  }
  plan.description.push_back(
      fmt::format("{}, of the denser fluid on length {:g}{}", fmt::join(parts, ", "), length,
                  std::isnan(speed) ? "; capillary and Weber numbers need reference.velocity"
                                    : fmt::format(" and velocity {:.6g}", speed)));
}

void warn_of_ratios(const deck::Deck& deck, const Problem& problem, cases::Plan& plan) {
  const auto warn = [&](const char* key, const char* quantity, double ratio, double most) {
    ratio = std::max(ratio, 1 / ratio);
    if (ratio <= 1.001 * most) return;
    plan.warnings.push_back(
        fmt::format("{} makes the ratio of the {} {:.3g}, and the method is tested up to {:g}; "
                    "most flows change little beyond that",
                    deck.quote(key), quantity, ratio, most));
  };
  const double densities = problem.second.density / problem.settings.density;
  warn("second_fluid.density", "densities", densities, 1000);
  warn("second_fluid.viscosity", "dynamic viscosities",
       densities * problem.second.viscosity / problem.settings.viscosity, 1000);
}

}  // namespace

void describe(const deck::Deck& deck, const Problem& problem, cases::Plan& plan) {
  const lbm::Settings& flow = problem.settings;
  const SecondFluid& second = problem.second;
  const Scales scales(problem.both());
  plan.description = {
      fmt::format(
          "{}, {}, two fluids{}", cases::describe(flow.grid), name_of(flow.lattice),
          flow.smagorinsky > 0 ? fmt::format(", Smagorinsky constant {:g}", flow.smagorinsky) : ""),
      fmt::format("densities {:g} and {:g}, viscosities {:g} and {:g}, tension {:g}", flow.density,
                  second.density, flow.viscosity, second.viscosity, second.tension)};
  add_numbers(problem, plan);
  plan.description.push_back(fmt::format(
      "lattice units: dx {:g}, dt {:.6g} (set by {}), tau {:.6g} and {:.6g}, tension {:.3g}, "
      "interface {:g} wide with mobility {:g}",
      scales.length, scales.time, problem.step_limit, flow.tau,
      0.5 + (flow.tau - 0.5) * second.viscosity / flow.viscosity,
      second.tension / (scales.stress * scales.length), interface_width, mobility));
  lbm::describe_scene(problem, plan.description);
  warn_of_ratios(deck, problem, plan);
}

}  // namespace kernos::two_fluids
