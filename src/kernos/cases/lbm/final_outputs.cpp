#include "kernos/cases/lbm/final_outputs.hpp"

#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/lbm/results/probes.hpp"
#include "kernos/lbm/units.hpp"
#include "kernos/output/history.hpp"
#include "kernos/output/plots/plots.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

void write_lines(const io::Path& path, const Problem& problem, Solver& solver) {
  const Grid& grid = problem.settings.grid;
  std::string text =
      grid.dimensions == 3 ? "line,distance,x,y,z,ux,uy,uz,p\n" : "line,distance,x,y,ux,uy,p\n";
  for (const auto& [name, points] : problem.lines) {
    const std::vector<ProbeReading> readings = Probes(problem.settings, points).read(solver);
    for (std::size_t k = 0; k < points.size(); ++k) {
      const auto& [velocity, pressure] = readings[k];
      text += fmt::format("{},{},{},{},{}\n", io::csv_text(name), norm(minus(points[k], points[0])),
                          fmt::join(run::leading(points[k], grid), ","),
                          fmt::join(run::leading(velocity, grid), ","),
                          pressure ? fmt::format("{}", *pressure) : "");
    }
  }
  ranks::on_first([&] { io::replace_text(path, text); });
}

void draw_flow(const io::Path& path, const Problem& problem, run::SlicePicture picture,
               const Solver& solver) {
  const Grid& grid = problem.settings.grid;
  const std::vector<FieldAccess> fields = solver.fields();
  const FieldAccess field =
      picture.title == "vorticity" ? solver.vorticity() : fields[picture.title == "speed" ? 0 : 1];
  picture.title += fmt::format(" at t = {:.5g}",
                               static_cast<double>(solver.step()) * Units(problem.settings).time);
  run::draw_slice(path, picture, grid, field, fields[2]);
}

void draw_forces(const run::OutputFolder& folder, const Problem& problem) {
  constexpr std::size_t most_curves = 5;
  std::vector<io::Panel> panels{{"cd", {}}, {"cl", {}}};
  if (!problem.reference.force) panels = {{"fx", {}}, {"fy", {}}, {"fz", {}}};
  if (problem.settings.grid.dimensions == 2) panels.resize(2);
  const auto columns = io::read_history(folder.history());
  for (io::Panel& panel : panels) {
    for (const std::string& body : problem.bodies.names) {
      if (panel.curves.size() < most_curves)
        panel.curves.push_back({body, columns.at(io::csv_text(body + "." + panel.title))});
    }
  }
  io::plot_curves(folder.force_picture(), {"time", columns.at("time")}, panels, 0.2);
}

}  // namespace

void write_final_outputs(const run::OutputFolder& folder, const Problem& problem, Solver& solver) {
  if (!problem.lines.empty()) write_lines(folder.lines(), problem, solver);
  if (!problem.slice) return;
  draw_flow(folder.slice_picture(), problem, *problem.slice, solver);
  if (!problem.bodies.names.empty()) ranks::on_first([&] { draw_forces(folder, problem); });
}

}  // namespace kernos::lbm
