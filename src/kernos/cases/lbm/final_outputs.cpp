#include "kernos/cases/lbm/final_outputs.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/lbm/readout/probes.hpp"
#include "kernos/lbm/units.hpp"
#include "kernos/output/history.hpp"
#include "kernos/output/plots/plots.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

void draw_forces(const io::Path& path, const Problem& problem, const cases::UnitNames& units,
                 const io::History::Table& history) {
  const auto panel_of = [&](const std::string& column, const io::Quantity& quantity) {
    io::Panel panel{quantity, {}};
    for (const std::string& body : problem.bodies.names) {
      if (panel.curves.size() < io::most_curves)
        panel.curves.push_back({body, history.at(body + column)});
    }
    return panel;
  };
  std::vector<io::Panel> panels;
  if (problem.reference.force) {
    panels = {panel_of(".cd", {"drag coefficient"}), panel_of(".cl", {"lift coefficient"})};
  } else {
    for (const char axis : std::string_view("xyz", problem.grid.dimensions)) {
      panels.push_back(panel_of(fmt::format(".f{}", axis), {fmt::format("force along {}", axis),
                                                            units.force(problem.grid.dimensions)}));
    }
  }
  io::replace_text(path, io::plot_curves({"t", units.time}, history.at("time"), panels, 0.2));
}

}  // namespace

void write_lines(const io::OutputFolder& folder, const Problem& problem, Sampler& solver,
                 const std::string& extra, const ReadAt& read_extra) {
  if (problem.lines.empty()) return;
  const Grid& grid = problem.settings.grid;
  std::string text =
      grid.dimensions == 3 ? "line,distance,x,y,z,ux,uy,uz,p" : "line,distance,x,y,ux,uy,p";
  text += extra.empty() ? "\n" : "," + extra + "\n";
  for (const auto& [name, points] : problem.lines) {
    const std::vector<ProbeReading> readings = Probes(problem.settings, points).read(solver);
    const std::vector<double> values = extra.empty() ? std::vector<double>() : read_extra(points);
    for (std::size_t k = 0; k < points.size(); ++k) {
      const auto& [velocity, pressure] = readings[k];
      text +=
          fmt::format("{},{},{},{},{}{}\n", io::csv_text(name), norm(minus(points[k], points[0])),
                      fmt::join(cases::leading(points[k], grid), ","),
                      fmt::join(cases::leading(velocity, grid), ","),
                      pressure ? fmt::format("{}", *pressure) : "",
                      extra.empty() ? "" : fmt::format(",{}", values[k]));
    }
  }
  ranks::on_first([&] { io::replace_text(folder.lines(), text); });
}

std::string draw_flow(const Problem& problem, const Solver& solver, const heat::Heat* heat) {
  if (!problem.pictures) return {};
  const cases::Pictures& pictures = *problem.pictures;
  io::SlicePicture picture = pictures.slice;
  const std::string& shown = picture.quantity.name;
  const std::vector<FieldAccess> fields = solver.fields();
  FieldAccess field = shown == "vorticity" ? solver.vorticity() : fields[shown == "speed" ? 0 : 1];
  FieldAccess blank = fields[2];
  if (shown == "temperature") {
    field = heat->temperature();
    blank = heat->without_conductors(blank);
  }
  const double time = static_cast<double>(solver.step()) * Units(problem.settings).time;
  picture.title = fmt::format("{} at t = {}", shown, io::with_unit(time, pictures.units.time));
  return io::draw_slice(picture, problem.grid, field, blank);
}

void write_final_outputs(const io::OutputFolder& folder, const Problem& problem, Solver& solver,
                         const heat::Heat* heat, const io::History* history) {
  write_lines(folder, problem, solver, heat != nullptr ? "temperature" : "",
              [heat](const std::vector<Vector3>& points) { return heat->read_at(points); });
  if (!problem.pictures) return;
  const cases::Pictures& pictures = *problem.pictures;
  const std::string slice = draw_flow(problem, solver, heat);
  ranks::on_first([&] { io::replace_text(folder.slice_picture(), slice); });
  if (problem.bodies.names.empty()) return;
  ranks::on_first(
      [&] { draw_forces(folder.force_picture(), problem, pictures.units, history->read()); });
}

}  // namespace kernos::lbm
