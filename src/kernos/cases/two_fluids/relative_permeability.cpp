#include "kernos/cases/two_fluids/relative_permeability.hpp"

#include <fmt/format.h>

#include "kernos/geometry/percolation.hpp"

namespace kernos::two_fluids {
namespace {

double along_drive(const lbm::Settings& flow, const Vector3& flux) {
  return dot(flux, normalised(flow.acceleration));
}

// The flux comes closer to its limit by the same share in each span of steps, so three of them tell
// what is left.
double steady_flux(const Settings& settings, const lbm::Obstacles& obstacles) {
  const std::unique_ptr<Solver> solver = make_solver(settings, obstacles);
  solver->start();
  double flux = 0;
  double gain = 0;
  for (int spans = 0; spans < 5000; ++spans) {
    solver->advance(200);
    const Measurement measured = solver->measure();
    if (measured.diverged_cell) break;
    const double before = std::exchange(flux, along_drive(settings.flow, measured.fluids[0].flux));
    const double last_gain = std::exchange(gain, flux - before);
    const double left = gain * gain / std::abs(last_gain - gain);
    if (spans > 1 && !(std::max(left, std::abs(gain)) > 1e-4 * std::abs(flux))) return flux;
  }
  throw std::runtime_error(
      "one fluid alone does not come to a steady flow, which the relative permeabilities need; "
      "lower fluid.acceleration, and check that the pores have walls");
}

}  // namespace

bool has_relative_permeability(const Problem& problem) {
  const lbm::Settings& flow = problem.settings;
  for (int axis = 0; axis < 3; ++axis) {
    if (flow.acceleration[axis] != 0 && !flow.grid.periodic[axis]) return false;
  }
  return problem.second.saturation && norm(flow.acceleration) > 0 && problem.both().is_closed();
}

void require_way_through(const deck::Deck& deck, const Problem& problem,
                         const geometry::Labels& labels) {
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    if (problem.settings.acceleration[axis] != 0 &&
        geometry::percolates(problem.grid, labels, axis))
      return;
  }
  deck.refuse("fluid.acceleration",
              "drives no flow, since no path of fluid cells leads round the domain along it; "
              "mirror an image whose opposite faces do not match");
}

std::array<double, 2> find_lone_fluxes(const Problem& problem, const lbm::Obstacles& obstacles) {
  Settings alone = problem.both();
  lbm::Settings& flow = alone.flow;
  flow.gravity = {};
  flow.initial_velocity = {};
  flow.initial_pressure = 0;
  alone.second = {flow.density,
                  flow.viscosity,
                  0,
                  {},
                  {},
                  problem.second.contact_angles,
                  problem.second.fractions};
  const double first = steady_flux(alone, obstacles);
  if (problem.second.viscosity == flow.viscosity) return {first, first};
  // The step stays the same.
  flow.tau = 0.5 + (flow.tau - 0.5) * problem.second.viscosity / flow.viscosity;
  flow.viscosity = alone.second.viscosity = problem.second.viscosity;
  return {first, steady_flux(alone, obstacles)};
}

void add_relative_permeabilities(const Problem& problem, const Measurement& measured,
                                 const std::array<double, 2>& lone_fluxes, cases::Report& report) {
  for (int fluid = 0; fluid < 2; ++fluid) {
    const double share =
        along_drive(problem.settings, measured.fluids[fluid].flux) / lone_fluxes[fluid];
    report.columns.push_back({fmt::format("{}.relative_permeability", fluid_names[fluid]), share});
    report.results[fluid_names[fluid]]["relative_permeability"] = share;
  }
}

}  // namespace kernos::two_fluids
