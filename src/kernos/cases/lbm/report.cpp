#include "kernos/cases/lbm/report.hpp"

#include <numbers>

#include "kernos/cases/lbm/description.hpp"
#include "kernos/cases/lbm/motion_report.hpp"
#include "kernos/cases/lbm/openings.hpp"
#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/lbm/openings/section.hpp"

namespace kernos::lbm {
namespace {

using cases::Json;
using cases::leading;
using cases::or_null;

struct Reporter {
  const Problem& problem;
  const Grid& grid = problem.settings.grid;
  cases::Report report{};

  void add_vector(const std::string& stem, const Vector3& vector, bool is_logged) {
    for (int axis = 0; axis < grid.dimensions; ++axis)
      report.columns.push_back({stem + "xyz"[axis], vector[axis], is_logged});
  }

  // Each face counts by its net flow. What passes a periodic pair counts both ways.
  void add_mass_flow(const Measurement& measured) {
    double in = 0;
    double out = 0;
    for (const double inflow : measured.mass_inflow) (inflow > 0 ? in : out) += std::abs(inflow);
    for (const OpeningFlow& flow : measured.openings)
      (flow.flow_rate > 0 ? in : out) += problem.settings.density * std::abs(flow.flow_rate);
    const double mass =
        problem.settings.density * grid.cell_volume() * static_cast<double>(grid.domain().size());
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      if (!grid.periodic[axis]) continue;
      const double through = std::abs(mass * measured.mean_velocity[axis] / grid.length(axis));
      in += through;
      out += through;
    }
    report.columns.insert(report.columns.end(), {{"mass_in", in}, {"mass_out", out}});
    report.results["mass_flow"] = {{"in", in}, {"out", out}};
  }

  void add_openings(const std::vector<OpeningFlow>& flows) {
    for (std::size_t k = 0; k < flows.size(); ++k) {
      const std::string& name = problem.opening_names[k];
      report.columns.insert(report.columns.end(),
                            {{name + ".flow_rate", flows[k].flow_rate, flows.size() <= 6},
                             {name + ".pressure", flows[k].pressure, flows.size() <= 6}});
    }
  }

  void add_bodies(const std::vector<Load>& loads) {
    const Reference& reference = problem.reference;
    report.results["bodies"] = Json::object();
    for (std::size_t k = 0; k < loads.size(); ++k) {
      const std::string& name = problem.bodies.names[k];
      const Load& load = loads[k];
      const auto coefficient = [&](const Vector3& direction) {
        return reference.force ? std::optional(dot(load.force, direction) / *reference.force)
                               : std::nullopt;
      };
      const auto cd = coefficient(reference.drag);
      const auto cl = coefficient(reference.lift);
      report.columns.insert(report.columns.end(), {{name + ".cd", cd}, {name + ".cl", cl}});
      add_vector(name + ".f", load.force, !cd);
      for (int axis = grid.dimensions == 3 ? 0 : 2; axis < 3; ++axis) {
        report.columns.push_back({name + ".torque_" + "xyz"[axis], load.torque[axis],
                                  problem.settings.bodies[k].moves()});
      }
      report.results["bodies"][name] = {{"force", leading(load.force, grid)},
                                        {"torque", load.torque},
                                        {"cd", or_null(cd)},
                                        {"cl", or_null(cl)}};
    }
  }

  void add_volume(const Measurement& measured) {
    add_vector("mean_u", measured.mean_velocity, false);
    report.columns.push_back({"kinetic_energy", measured.kinetic_energy, false});
    report.results["mean_velocity"] = leading(measured.mean_velocity, grid);
    report.results["kinetic_energy"] = measured.kinetic_energy;
    report.results["mach"] = mach_number(problem.settings, measured.top_speed);
  }
};

}  // namespace

cases::Report make_report(const Problem& problem, const Observation& seen) {
  Reporter reporter{problem};
  cases::Report& report = reporter.report;
  report.columns.push_back({"time", seen.time});
  add_probe_columns(problem, seen.probes, report);
  reporter.add_mass_flow(seen.measured);
  reporter.add_openings(seen.measured.openings);
  reporter.add_bodies(seen.loads);
  add_motions(problem, seen.motions, report);
  reporter.add_volume(seen.measured);
  if (const auto& cell = seen.measured.diverged_cell) {
    report.divergence = fmt::format(
        "{}, where the flow is supersonic or not finite; refine the grid, lower the Mach number "
        "through lbm.lattice_velocity or lbm.tau{}",
        cases::describe(*cell, reporter.grid),
        problem.settings.collision == CollisionKind::cumulant
            ? ""
            : ", or set lbm.collision = \"cumulant\"");
  }
  const auto fast = mach_warning(problem.settings, seen.measured.top_speed);
  if (fast && !mach_warning(problem.settings, problem.reference.top_speed))
    report.warnings["mach"] = *fast;
  if (const auto slow = half_push_warning(problem.settings, seen.measured.top_speed))
    report.warnings["half"] = *slow;
  return std::move(report);
}

void add_probe_columns(const Problem& problem, const std::vector<ProbeReading>& readings,
                       cases::Report& report) {
  report.results["probes"] = Json::object();
  for (std::size_t k = 0; k < readings.size(); ++k) {
    const std::string& name = problem.probes.names[k];
    const auto& [velocity, pressure] = readings[k];
    for (int axis = 0; axis < problem.grid.dimensions; ++axis)
      report.columns.push_back(
          {name + ".u" + "xyz"[axis], velocity[axis], problem.probes.are_logged()});
    report.columns.push_back({name + ".p", pressure, problem.probes.are_logged()});
  }
}

void add_probe_results(const Problem& problem, const std::vector<ProbeReading>& readings,
                       Json& results) {
  for (std::size_t k = 0; k < readings.size(); ++k) {
    const auto& [velocity, pressure] = readings[k];
    cases::append(results["probes"], problem.probes.names[k],
                  {{"velocity", leading(velocity, problem.grid)}, {"pressure", or_null(pressure)}});
  }
}

void add_opening_results(const Problem& problem, const Observation& seen, const Solver& solver,
                         Json& results) {
  const Settings& settings = problem.settings;
  const Grid& grid = settings.grid;
  const auto add = [&](const std::string& name, const OpeningFlow& flow,
                       std::optional<double> area) {
    results["openings"][name] = {
        {"flow_rate", flow.flow_rate}, {"pressure", flow.pressure}, {"area", or_null(area)}};
  };
  for (std::size_t k = 0; k < settings.openings.size(); ++k) {
    const auto& section = settings.openings[k].section;
    add(problem.opening_names[k], seen.measured.openings[k],
        section ? std::optional(section->area()) : std::nullopt);
  }
  for (int face = 0; face < face_count; ++face) {
    if (!settings.is_boundary(face) || !settings.faces[face].is_open()) continue;
    const int axis = axis_of(face);
    Box layer = grid.domain();
    layer.low[axis] = is_high(face) ? grid.cells[axis] - 1 : 0;
    layer.high[axis] = layer.low[axis] + 1;
    const FlowMeans first = solver.means_in(layer);
    const FlowMeans second =
        solver.means_in(shifted(layer, step_along({}, axis, is_high(face) ? -1 : 1)));
    // The face lies half a cell beyond the first centres.
    const double pressure =
        settings.faces[face].kind == FaceKind::pressure &&
                first.cells == static_cast<double>(layer.size())
            ? mean_pressure_on(settings, face, seen.time)
            : first.pressure + (second.cells > 0 ? (first.pressure - second.pressure) / 2 : 0);
    add(std::string(face_names[face]),
        {seen.measured.mass_inflow[face] / settings.density, pressure},
        first.cells * grid.cell_volume() / grid.spacing[0]);
  }
}

void warn_of_leak(const Problem& problem, cases::Report& report) {
  if (!report.is_steady || problem.settings.openings.empty()) return;
  const double in = report.results["mass_flow"]["in"];
  const double out = report.results["mass_flow"]["out"];
  if (std::abs(in - out) <= 0.005 * in || std::min(in, out) == 0) return;
  report.warnings.emplace(
      "leak",
      fmt::format("the outflow is {:.3g}% of the inflow, since curved walls leak where they "
                  "are coarse; refine the grid, or set lbm.walls = \"staircase\"",
                  100 * out / in));
}

void warn_of_side_force(const Problem& problem, const Observation& seen, cases::Report& report) {
  const Reference& reference = problem.reference;
  const Vector3 sideways = cross(reference.drag, reference.lift);
  for (std::size_t k = 0; k < seen.loads.size() && reference.force; ++k) {
    if (problem.settings.bodies[k].motion) continue;
    const Vector3 force = times(seen.loads[k].force, 1 / *reference.force);
    const double side = std::abs(dot(force, sideways));
    // A lift that was not chosen may just be the wrong axis, even if the drag is larger still.
    const bool hides_lift = !reference.is_lift_given &&
                            side > 10 * std::abs(dot(force, reference.lift)) &&
                            side > 0.25 * norm(force);
    if (side < 1e-3 || (side < std::numbers::sqrt2 / 2 * norm(force) && !hides_lift)) continue;
    report.warnings.emplace("side force",
                            fmt::format("the force on '{}' has a coefficient of {:.3g} along "
                                        "({:.3g}), which is neither drag nor lift; "
                                        "if that is up, set reference.lift",
                                        problem.bodies.names[k], dot(force, sideways),
                                        fmt::join(plus(sideways, {}), ", ")));
  }
}

}  // namespace kernos::lbm
