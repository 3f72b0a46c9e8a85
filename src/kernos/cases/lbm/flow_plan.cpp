#include "kernos/cases/lbm/flow_plan.hpp"

#include "kernos/cases/lbm/description.hpp"
#include "kernos/cases/lbm/openings.hpp"
#include "kernos/lbm/units.hpp"

namespace kernos::lbm {
namespace {

std::int64_t last_driven_step(const Problem& problem, double share) {
  const Settings& settings = problem.settings;
  const double dt = Units(settings).time;
  std::int64_t last = 0;
  const auto follow = [&](const Formula& formula, const Region& region) {
    last = std::max(last, cases::settling_step(formula, region, share, dt, problem.steps));
  };
  for (int face = 0; face < face_count; ++face) {
    const Face& given = settings.faces[face];
    for (const Formula& formula :
         {given.pressure, given.velocity[0], given.velocity[1], given.velocity[2]})
      follow(formula, cases::region_of(settings.grid, face));
  }
  for (const Opening& opening : settings.openings) {
    Region region;
    for (int axis = 0; axis < 3; ++axis)
      region[axis] = {opening.bounds.low[axis], opening.bounds.high[axis]};
    for (const Formula& formula : opening.formulas()) follow(formula, region);
  }
  for (const Body& body : settings.bodies) {
    const Motion motion = body.motion.value_or(Motion{});
    for (int axis = 0; axis < 3; ++axis) {
      follow(motion.translate[axis], {});
      follow(motion.rotate[axis], {});
    }
  }
  for (const Formula& formula : settings.acceleration_formula.value_or(VectorFormula{}))
    follow(formula, cases::region_of(settings.grid));
  return last;
}

}  // namespace

Obstacles checked_obstacles(const deck::Deck& deck, const Problem& problem) {
  require_few_enough_cells(deck, problem.grid);
  Obstacles obstacles(problem.settings);
  check_obstacles(deck, problem, obstacles);
  refuse_blind_openings(deck, problem, obstacles.links);
  return obstacles;
}

cases::Plan plan_flow(const deck::Deck& deck, const Problem& problem, const Obstacles& obstacles) {
  const Settings& settings = problem.settings;
  const auto cells = static_cast<double>(settings.grid.domain().size());
  cases::Plan plan;
  plan.steps = problem.steps;
  plan.steady = problem.duration.steady;
  plan.work_per_step = cells / 1e6;
  plan.rate_unit = "MLUPS";
  plan.grid = settings.grid;
  plan.snapshot_cells = problem.snapshot_cells;
  plan.dt = Units(settings).time;
  plan.derived = {{"reynolds", cases::or_null(problem.reference.reynolds)},
                  {"porosity", static_cast<double>(obstacles.labels.cells_with(0)) / cells},
                  {"layout", settings.is_sparse ? "sparse" : "dense"},
                  {"tau", settings.tau},
                  {"dt", plan.dt}};
  plan.warnings = warnings_for(deck, problem);
  std::ranges::move(find_missing_heads(deck, problem), std::back_inserter(plan.warnings));
  if (plan.steady) plan.driven_until = last_driven_step(problem, *plan.steady);
  if (const auto trapped = find_trapped_inflow(problem, obstacles)) {
    plan.warnings.push_back(*trapped);
    plan.driven_until = std::numeric_limits<std::int64_t>::max();
  }
  return plan;
}

}  // namespace kernos::lbm
