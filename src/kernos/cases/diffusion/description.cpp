#include "kernos/cases/diffusion/description.hpp"

#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/cases/scene/meshes.hpp"
#include "kernos/diffusion/solver.hpp"

namespace kernos::diffusion {
namespace {

std::string describe_steps(const Problem& problem) {
  const Settings& settings = problem.settings;
  if (!settings.is_transient()) {
    return fmt::format("{}, to a tolerance of {:g}",
                       settings.method == Method::steady
                           ? "the steady state"
                           : "the effective transport along each axis",
                       settings.stopping.tolerance);
  }
  std::string kind = settings.raw_weights ? "raw weights" : "implicit";
  if (problem.stable_limit) kind = fmt::format("stable up to {:.6g}", *problem.stable_limit);
  if (!problem.step_follows.empty()) kind += "; shortened to follow " + problem.step_follows;
  return fmt::format("dt {:.6g} ({}), ending at t = {:.6g}", settings.dt, kind,
                     static_cast<double>(problem.steps) * settings.dt);
}

void add_volume_fractions(const Problem& problem, cases::Plan& plan) {
  const auto& labels = problem.settings.medium.labels;
  const auto cells = static_cast<double>(problem.settings.grid.domain().size());
  const auto fraction = [&](int label) {
    return labels ? static_cast<double>(labels->cells_with(label)) / cells : 1;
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
  plan.description = {cases::describe(settings.grid), describe_steps(problem)};
  std::ranges::move(cases::describe_meshes(problem.bodies), std::back_inserter(plan.description));
  plan.warnings = problem.warnings;
  if (settings.is_transient()) plan.derived["dt"] = settings.dt;
  add_volume_fractions(problem, plan);
  return plan;
}

}  // namespace kernos::diffusion
