#include "kernos/cases/permeability/report.hpp"

#include "kernos/cases/scene/effective.hpp"
#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/cases/scene/meshes.hpp"

namespace kernos::lbm {
namespace {

constexpr double millidarcy = 9.869233e-16;  // m²

std::string unit_of(const PermeabilityProblem& problem) {
  if (!problem.has_spacing) return "voxel";
  return problem.unit.empty() ? (problem.metres ? "m" : "length") : problem.unit;
}

std::string note_on_unit(const PermeabilityProblem& problem) {
  if (!problem.has_spacing)
    return "lengths are in voxels; for millidarcy, set domain.spacing in metres";
  if (!problem.metres)
    return "for millidarcy, set output.units.length to the spacing's unit, such as \"um\"";
  return problem.unit.empty()
             ? "lengths are taken to be in metres; output.units.length names another unit"
             : "lengths are in " + problem.unit;
}

std::string line_for(const PermeabilityProblem& problem, const std::string& axis,
                     const cases::Json& entry) {
  if (!entry.at("percolates").get<bool>())
    return axis + ": permeability 0, because no pores lead all the way along this axis";
  const auto number = [&](const char* name) { return entry.at(name).get<double>(); };
  return fmt::format(
      "{}: permeability {:.5g} {}²{}  hydraulic tortuosity {:.3g}  narrow throats {:.0f}%  "
      "({} steps, error below {:.1e})",
      axis, number("permeability"), unit_of(problem),
      problem.metres ? fmt::format(" = {:.5g} mD", number("millidarcy")) : "",
      number("hydraulic_tortuosity"), 100 * number("throat_flow"), number("steps"),
      number("error"));
}

void add_doubts(const PermeabilityProblem& problem, const std::string& axis,
                const cases::Json& entry, cases::Report& report) {
  const double error = entry.at("error");
  const double velocity_error = entry.at("velocity_error");
  if (std::max(error, velocity_error * velocity_error) > problem.solve_tolerance()) {
    report.warnings["tolerance " + axis] = fmt::format(
        "the solve along {} stalled with an error of up to {:.2g}, and of about {:.2g} in the "
        "velocities and across the tensor; raise lbm.tolerance{}",
        axis, error, std::max(velocity_error, std::sqrt(error)),
        problem.settings.precision == Precision::float32 ? ", or set precision = \"double\"" : "");
  }
  const double flow = entry.at("throat_flow");
  const double resistance = entry.at("throat_resistance");
  if (flow < 0.5 && resistance < 0.15) return;
  report.warnings["throats " + axis] = fmt::format(
      "along {}, up to {:.0f}% of the flow passes throats under three cells wide, which make "
      "{:.0f}% of the resistance, so the permeability is rough; domain.subdivide = 2 shows how "
      "rough",
      axis, 100 * flow, 100 * resistance);
}

}  // namespace

std::vector<std::string> describe_sample(const PermeabilityProblem& problem, double porosity) {
  std::vector<std::string> lines{fmt::format("{}, creeping flow to an error of {:g}",
                                             cases::describe(problem.grid), problem.tolerance),
                                 note_on_unit(problem)};
  std::ranges::move(cases::describe_meshes(problem.bodies), std::back_inserter(lines));
  for (const auto& [body, phases] : problem.bodies.phases) {
    const auto or_none = [](const std::string& values) { return values.empty() ? "none" : values; };
    lines.push_back(
        fmt::format("taken for solid: {}; for pores: {} (geometry.{}.invert = {} swaps them)",
                    or_none(phases.inside), or_none(phases.outside), body,
                    !problem.bodies.shapes[body].is_inverted));
  }
  lines.push_back(fmt::format("porosity {:.6g}", porosity));
  return lines;
}

cases::Json entry_of(const PermeabilityProblem& problem, const PoreSpace& space, int axis,
                     const Seepage& seepage) {
  const double along = seepage.permeability[axis];
  const bool percolates = space.connected_along[axis] > 0;
  cases::Json entry{
      {"permeability", along},
      {"millidarcy", problem.metres
                         ? cases::Json(along * *problem.metres * *problem.metres / millidarcy)
                         : cases::Json()},
      {"percolates", percolates},
      {"steps", seepage.steps},
      {"error", seepage.error},
      {"velocity_error", seepage.velocity_error},
      {"connected_porosity", space.connected_along[axis]},
      {"hydraulic_tortuosity", percolates ? cases::Json(seepage.tortuosity) : cases::Json()},
      {"throat_flow", seepage.throat_flow},
      {"throat_resistance", seepage.throat_resistance}};
  if (problem.wants_tensor) entry["mean_flux"] = cases::leading(seepage.permeability, problem.grid);
  return entry;
}

cases::Report report_permeability(const PermeabilityProblem& problem, const PoreSpace& space,
                                  const cases::Json& entries) {
  cases::Report report;
  report.results = {{"effective", entries},
                    {"connected_porosity", space.connected_porosity},
                    {"specific_surface", space.specific_surface}};
  const std::string axis =
      entries.empty() ? "" : cases::axis_name(problem.axes[entries.size() - 1]);
  cases::add_columns(report, entries.empty() ? entries : entries.at(axis),
                     {"permeability", "hydraulic_tortuosity", "steps", "error"});
  if (entries.empty()) return report;
  report.line = line_for(problem, axis, entries.at(axis));
  add_doubts(problem, axis, entries.at(axis), report);
  report.conclusions.push_back(
      fmt::format("connected porosity {:.6g}  specific surface {:.4g} per {}",
                  space.connected_porosity, space.specific_surface, unit_of(problem)));
  cases::add_tensor(problem.grid, report.results);
  for (const cases::Json& row : report.results["effective"].value("tensor", cases::Json::array()))
    report.conclusions.push_back(
        fmt::format("tensor {: .4e}", fmt::join(row.get<std::vector<double>>(), " ")));
  return report;
}

}  // namespace kernos::lbm
