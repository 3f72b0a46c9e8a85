#include "kernos/cases/two_fluids/report.hpp"

#include "kernos/cases/lbm/description.hpp"
#include "kernos/cases/lbm/report.hpp"
#include "kernos/cases/scene/grid_text.hpp"

namespace kernos::two_fluids {
namespace {

using cases::Json;

void add_fluid(const Grid& grid, const Measurement& measured, int fluid, cases::Report& report) {
  const FluidState& state = measured.fluids[fluid];
  const std::string name = fluid_names[fluid];
  const double saturation = state.volume / (measured.fluids[0].volume + measured.fluids[1].volume);
  report.columns.insert(report.columns.end(), {{name + ".volume", state.volume, false},
                                               {name + ".saturation", saturation, fluid == 1}});
  Json& results = report.results[name] = {{"volume", state.volume}, {"saturation", saturation}};
  const auto add_vector = [&](const char* key, const char* stem,
                              const std::optional<Vector3>& vector) {
    results[key] = vector ? Json(cases::leading(*vector, grid)) : Json();
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      report.columns.push_back({name + stem + "xyz"[axis],
                                vector ? std::optional((*vector)[axis]) : std::nullopt, false});
    }
  };
  add_vector("centroid", ".", state.centroid);
  add_vector("velocity", ".u", state.velocity);
}

void add_gates(const Problem& problem, const std::vector<GateFlow>& gates, cases::Report& report) {
  const Settings settings = problem.both();
  for (int gate = 0; gate < settings.gate_count(); ++gate) {
    if (!settings.is_open(gate)) continue;
    const std::string name = problem.gate_name(gate);
    const auto& [rates, pressure] = gates[gate];
    report.columns.insert(report.columns.end(), {{name + ".flow_rate", rates[0] + rates[1], false},
                                                 {name + ".pressure", pressure, false}});
    report.results["openings"][name] = {{"flow_rate", rates[0] + rates[1]}, {"pressure", pressure}};
    for (int fluid = 0; fluid < 2; ++fluid) {
      report.columns.push_back(
          {fmt::format("{}.{}.flow_rate", name, fluid_names[fluid]), rates[fluid], false});
      report.results["openings"][name][fluid_names[fluid]]["flow_rate"] = rates[fluid];
    }
  }
}

void add_probes(const Problem& problem, const Observation& seen, cases::Report& report) {
  lbm::add_probe_columns(problem, seen.probes, report);
  lbm::add_probe_results(problem, seen.probes, report.results);
  auto results = report.results["probes"].begin();
  for (std::size_t k = 0; k < seen.probes.size(); ++k) {
    const double fraction = seen.probe_fractions[k];
    report.columns.push_back({problem.probes.names[k] + ".fraction",
                              std::isnan(fraction) ? std::nullopt : std::optional(fraction),
                              problem.probes.are_logged()});
    (*results++)["fraction"] = cases::or_null(report.columns.back().value);
  }
}

void add_doubts(const Problem& problem, const Measurement& measured, cases::Report& report) {
  const Grid& grid = problem.grid;
  if (measured.diverged_cell) {
    report.divergence = fmt::format(
        "{}, where the flow is supersonic or not finite; refine the grid, shorten the step through "
        "lbm.lattice_velocity or lbm.tau{}",
        cases::describe(*measured.diverged_cell, grid),
        problem.settings.smagorinsky > 0 ? "" : ", or set lbm.smagorinsky = 0.17");
  }
  if (const auto fast = lbm::mach_warning(problem.settings, measured.top_speed))
    report.warnings["mach"] = *fast;
  if (measured.small_drop) {
    report.warnings["small drop"] = fmt::format(
        "the drop or bubble {} has a radius under {} cells, so its shape and motion are rough and "
        "it slowly dissolves; refine the grid if it matters",
        cases::describe(*measured.small_drop, grid), least_radius);
  }
}

}  // namespace

std::vector<double> fractions_at(const Grid& grid, const std::vector<Vector3>& points,
                                 Solver& solver) {
  const ProbeSet probes(grid, points, Profile::kinked);
  const std::vector<double> in_cells = solver.fractions_in(probes.cells);
  auto next = in_cells.begin();
  std::vector<double> found;
  for (const Interpolation& probe : probes.points) {
    std::vector<std::optional<double>> values;
    for (; values.size() < probe.cells().size(); ++next)
      values.push_back(*next < 0 ? std::nullopt : std::optional(*next));
    found.push_back(std::clamp(probe(values, {}).value_or(NAN), 0.0, 1.0));
  }
  return found;
}

cases::Report make_report(const Problem& problem, const Observation& seen) {
  const Measurement& measured = seen.measured;
  cases::Report report;
  report.columns.push_back({"time", seen.time});
  for (int fluid = 0; fluid < 2; ++fluid) add_fluid(problem.grid, measured, fluid, report);
  for (const auto& [name, value] : {std::pair{"interface_area", measured.interface_area},
                                    std::pair{"top_speed", measured.top_speed},
                                    std::pair{"kinetic_energy", measured.kinetic_energy}}) {
    report.columns.push_back({name, value, name != std::string_view("kinetic_energy")});
    report.results[name] = value;
  }
  report.results["mach"] = lbm::mach_number(problem.settings, measured.top_speed);
  add_gates(problem, measured.gates, report);
  add_probes(problem, seen, report);
  add_doubts(problem, measured, report);
  return report;
}

}  // namespace kernos::two_fluids
