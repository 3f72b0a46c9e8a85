#include "kernos/cases/diffusion/report.hpp"

#include "kernos/cases/scene/effective.hpp"
#include "kernos/cases/scene/grid_text.hpp"

namespace kernos::diffusion {
namespace {

using cases::add_columns;
using cases::axis_name;
using cases::Json;

// Of the latest step; nothing before the first.
const Json& latest_axis(const Problem& problem, const Solver& solver, const Json& solves) {
  static const Json none = Json::object();
  if (solver.step() == 0) return none;
  return solves.at("effective").at(axis_name(problem.settings.effective_axes[solver.step() - 1]));
}

cases::Report report_transport(const Problem& problem, const Solver& solver, const Json& solves) {
  cases::Report report;
  report.results = solves;
  const Json& latest = latest_axis(problem, solver, solves);
  add_columns(report, latest, {"diffusivity", "tortuosity", "iterations", "residual", "imbalance"});
  if (latest.empty()) return report;
  const bool is_electrode = problem.settings.method == Method::electrode;
  if (!is_electrode) cases::add_tensor(problem.settings.grid, report.results);
  const std::string axis = axis_name(problem.settings.effective_axes[solver.step() - 1]);
  const auto number = [&](const char* name) { return latest.at(name).get<double>(); };
  report.line =
      latest.at("percolates").get<bool>()
          ? fmt::format(
                "{}: effective {} {:.6g}  tortuosity {:.6g}  ({} iterations, imbalance {:.1e})",
                axis, problem.is_thermal ? "conductivity" : "diffusivity", number("diffusivity"),
                number("tortuosity"), number("iterations"), number("imbalance"))
          : axis + ": nothing conducts all the way along this axis";
  if (is_electrode) {
    report.line =
        latest.at("percolates").get<bool>()
            ? fmt::format("{}: electrode tortuosity {:.6g}  ({} iterations, imbalance {:.1e})",
                          axis, number("tortuosity"), number("iterations"), number("imbalance"))
            : axis + ": no pore wall can be reached from the separator";
  }
  return report;
}

void add_flows(const Problem& problem, const Measurement& measured, cases::Report& report) {
  report.columns.push_back({"stored", measured.stored, false});
  report.results["stored"] = measured.stored;
  for (int face = 0; face < 2 * problem.settings.grid.dimensions; ++face) {
    const std::string name(face_names[face]);
    report.columns.push_back({name + ".flow", measured.face_flows[face], false});
    report.results["faces"][name]["flow"] = measured.face_flows[face];
  }
  for (const auto& [label, flow] : measured.held_flows) {
    const std::string& name = problem.bodies.names[label - 1];
    report.columns.push_back({"bodies." + name + ".flow", flow, false});
    report.results["bodies"][name]["flow"] = flow;
  }
}

void add_carried(const Problem& problem, const Measurement& measured, const Projection& projection,
                 cases::Report& report) {
  const Settings& settings = problem.settings;
  const auto add_value = [&](const std::string& table, const std::string& name,
                             const Carried& carried) {
    const auto value =
        carried.discharge != 0 ? std::optional(carried.amount / carried.discharge) : std::nullopt;
    report.columns.push_back({table + "." + name + ".value", value, carried.discharge < 0});
    report.results[table][name]["value"] = cases::or_null(value);
  };
  for (int face = 0; face < 2 * settings.grid.dimensions; ++face) {
    if (!settings.passes_flow(face)) continue;
    const std::string name(face_names[face]);
    report.results["faces"][name]["discharge"] = measured.carried[face].discharge;
    if (!settings.grid.periodic[axis_of(face)]) add_value("faces", name, measured.carried[face]);
  }
  for (std::size_t k = 0; k < problem.opening_names.size(); ++k) {
    const Carried& carried = measured.through_openings[k];
    report.results["openings"][problem.opening_names[k]] = {
        {"flow", settings.medium.materials[0].capacity * carried.amount},
        {"discharge", carried.discharge}};
    add_value("openings", problem.opening_names[k], carried);
  }
  if (settings.has_live_flow()) return;
  report.results["advection"] = {{"correction", projection.correction},
                                 {"factor", projection.factor}};
  if (projection.correction < 0.15) return;
  report.warnings["projection"] = fmt::format(
      "keeping the flow out of walls and free of divergence changed it by {:.0f}%; check that "
      "the bodies and the open faces are those of the flow, or refine the grid",
      100 * projection.correction);
}

}  // namespace

void record_solve(const Problem& problem, const Solver& solver, Json& solves) {
  const std::optional<Convergence>& convergence = solver.outcome().convergence;
  const std::optional<Transport>& transport = solver.outcome().transport;
  if (!convergence) return;
  const Json ending{{"iterations", convergence->iterations},
                    {"residual", convergence->residual},
                    {"imbalance", convergence->imbalance}};
  if (!transport) {
    solves["solve"] = ending;
    return;
  }
  const int axis = problem.settings.effective_axes[solver.step() - 1];
  const double along = transport->conductivity[axis];
  Json& entry = solves["effective"][axis_name(axis)];
  entry = {
      {"diffusivity", along},
      {"tortuosity", transport->percolates ? Json(transport->mean_conductivity / along) : Json()},
      {"percolates", transport->percolates},
      {"volume_mean", transport->mean_conductivity},
      {"mean_flux", cases::leading(transport->conductivity, problem.settings.grid)}};
  if (problem.settings.method == Method::electrode) entry.erase("mean_flux");
  if (problem.is_thermal) entry["conductivity"] = along;
  entry.update(ending);
}

cases::Report make_report(const Problem& problem, const Solver& solver,
                          const std::vector<double>& readings, const Json& solves) {
  const Settings& settings = problem.settings;
  if (settings.has_axes()) return report_transport(problem, solver, solves);
  const Measurement measured = solver.measure(false);
  cases::Report report;
  if (settings.is_transient())
    report.columns.push_back({"time", static_cast<double>(solver.step()) * settings.dt});
  report.results = {{"total", measured.total},
                    {"min", measured.min},
                    {"max", measured.max},
                    {"probes", Json::object()}};
  add_columns(report, report.results, {"total", "min", "max"});
  for (std::size_t k = 0; k < readings.size(); ++k)
    report.columns.push_back(
        {problem.probes.names[k] + ".value", readings[k], problem.probes.are_logged()});
  if (!settings.raw_weights) add_flows(problem, measured, report);
  if (settings.advection) add_carried(problem, measured, solver.outcome().projection, report);
  if (settings.medium.any([](const Material& own) { return own.melting.has_value(); })) {
    report.results["melted"] = measured.melted;
    add_columns(report, report.results, {"melted"});
  }
  if (settings.method != Method::explicit_steps) {
    report.results.update(solves);
    add_columns(report, solves.value("solve", Json::object()),
                {"iterations", "residual", "imbalance"});
  }
  if (measured.diverged_cell) {
    report.divergence =
        fmt::format("{}, where the value is not finite; check {}",
                    cases::describe(*measured.diverged_cell, settings.grid),
                    settings.raw_weights && solver.step() > 0
                        ? "diffusion.weights"
                        : problem.paths.initial + " and the deck's other expressions");
  }
  return report;
}

}  // namespace kernos::diffusion
