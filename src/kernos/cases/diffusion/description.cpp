#include "kernos/cases/diffusion/description.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/cases/scene/meshes.hpp"
#include "kernos/diffusion/network/network.hpp"
#include "kernos/diffusion/solver.hpp"

namespace kernos::diffusion {
namespace {

std::string describe_steps(const Problem& problem) {
  const Settings& settings = problem.settings;
  if (!settings.is_transient()) {
    return fmt::format(
        "{}, to a tolerance of {:g}",
        settings.method == Method::steady
            ? "the steady state"
            : (settings.method == Method::effective ? "the effective transport along each axis"
                                                    : "the electrode tortuosity along each axis"),
        settings.stopping.tolerance);
  }
  std::string kind = settings.raw_weights ? "raw weights" : "implicit";
  if (settings.method == Method::explicit_steps && settings.has_laws())
    kind = "in as many parts as the materials need";
  if (problem.stable_limit) kind = fmt::format("stable up to {:.6g}", *problem.stable_limit);
  if (!problem.step_follows.empty()) kind += "; shortened to follow " + problem.step_follows;
  return fmt::format("dt {:.6g} ({}), ending at t = {:.6g}", settings.dt, kind,
                     static_cast<double>(problem.steps) * settings.dt);
}

void describe_surfaces(const Problem& problem, std::vector<std::string>& lines) {
  const Settings& settings = problem.settings;
  if (settings.has_laws()) lines.emplace_back("some properties or radiation follow the value");
  if (!problem.opening_names.empty())
    lines.push_back(
        fmt::format("the flow passes the openings '{}'", fmt::join(problem.opening_names, "', '")));
  const Network* const network = settings.medium.network.get();
  if (network == nullptr) return;
  if (network->has_cuts) lines.emplace_back("surfaces cut the cells");
  const double cell = settings.grid.cell_volume();
  for (int label = 0; label < std::ssize(network->surface_areas); ++label) {
    if (network->surface_areas[label] == 0) continue;
    lines.push_back(fmt::format("the surface of '{}' has an area of {:.5g}", problem.name_of(label),
                                network->surface_areas[label] * cell));
  }
  for (std::size_t k = 0; k < network->contact_areas.size(); ++k) {
    const auto [first, second] = settings.medium.contacts[k].labels;
    lines.push_back(fmt::format("'{}' touches '{}' on an area of {:.5g}", problem.name_of(first),
                                problem.name_of(second), network->contact_areas[k] * cell));
  }
}

void add_volume_fractions(const Problem& problem, cases::Plan& plan) {
  const auto cells = static_cast<double>(problem.settings.grid.domain().size());
  const auto fraction = [&](int label) {
    return cells_filled(problem.settings.medium, problem.settings.grid, label) / cells;
  };
  cases::Json& fractions = plan.derived["volume_fractions"];
  fractions = {{"background", fraction(0)}, {"bodies", cases::Json::object()}};
  int label = 0;
  for (const std::string& name : problem.bodies.names) {
    fractions["bodies"][name] = fraction(++label);
    plan.description.push_back(
        fmt::format("'{}' fills {:.4g}% of the volume", name, 100 * fraction(label)));
  }
}

}  // namespace

cases::Plan describe(const Problem& problem) {
  const Settings& settings = problem.settings;
  cases::Plan plan;
  plan.steps = problem.steps;
  plan.steady = problem.duration.steady;
  for (const GivenFormula& given : problem.formulas) {
    if (!plan.steady) break;
    plan.driven_until = std::max(
        plan.driven_until,
        cases::settling_step(given.formula, given.region, *plan.steady, settings.dt, plan.steps));
  }
  plan.memory = memory_needed(settings);
  plan.work_per_step = static_cast<double>(settings.grid.domain().size()) / 1e9;
  plan.rate_unit = "GCell/s";
  plan.grid = settings.grid;
  plan.snapshot_cells = problem.snapshot_cells;
  plan.dt = settings.dt;
  plan.steps_are_solves = !settings.is_transient();
  if (!settings.has_live_flow()) {
    plan.description = {cases::describe(settings.grid), describe_steps(problem)};
    std::ranges::move(cases::describe_meshes(problem.bodies), std::back_inserter(plan.description));
  }
  describe_surfaces(problem, plan.description);
  plan.warnings = problem.warnings;
  if (settings.is_transient()) plan.derived["dt"] = settings.dt;
  if (!settings.has_live_flow()) add_volume_fractions(problem, plan);
  return plan;
}

}  // namespace kernos::diffusion
