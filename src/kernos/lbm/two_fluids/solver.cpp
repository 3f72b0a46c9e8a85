#include "kernos/lbm/two_fluids/lattice_solver.hpp"

namespace kernos::two_fluids {

std::unique_ptr<Solver> make_solver(const Settings& settings, const lbm::Obstacles& obstacles) {
  const GateLinks gates(settings.flow, obstacles);
  const auto make = [&]<class Lattice>(Lattice /*kind*/) -> std::unique_ptr<Solver> {
    if (settings.flow.precision == Precision::float64)
      return std::make_unique<LatticeSolver<Lattice, double>>(settings, obstacles, gates);
    return std::make_unique<LatticeSolver<Lattice, float>>(settings, obstacles, gates);
  };
  return settings.flow.grid.dimensions == 2 ? make(lbm::D2Q9{}) : make(lbm::D3Q19{});
}

bool prefers_sparse(const Grid& grid, const geometry::Labels& labels) {
  // A CPU has no vector loop for that layout, and skips most of the solid in the dense one.
  const double porosity = on_gpu ? 0.6 : 0.03;
  return static_cast<double>(labels.cells_with(0)) <
         porosity * static_cast<double>(grid.domain().size());
}

double memory_needed(const Settings& settings, const lbm::Obstacles& obstacles) {
  const lbm::Settings& flow = settings.flow;
  const Grid& grid = flow.grid;
  const std::int64_t real_bytes = bytes_of(flow.precision);
  const std::int64_t links = std::ssize(directions_of(flow.lattice)) - 1;
  const std::int64_t values = grid.dimensions == 3
                                  ? CellArrays<3, float>::count + ContourArrays<3, float>::count
                                  : CellArrays<2, float>::count + ContourArrays<2, float>::count;
  const std::int64_t all = Layout(grid, real_bytes).size;
  const std::int64_t cell_bytes = 2 * values * real_bytes + 4;
  std::int64_t bytes =
      std::ssize(obstacles.labels.values()) +
      values * (grid.with_ghosts().size() - grid.owned.size()) * 2 * (8 + real_bytes);
  bytes += flow.is_sparse ? all / 4 + (cell_bytes + 4 * links) *
                                          std::ranges::count(obstacles.labels.values(), 0)
                          : cell_bytes * all;
  std::int64_t gate_links = std::ssize(obstacles.links.at_openings);
  for (int face = 0; face < face_count; ++face)
    gate_links += flow.is_driven(face) ? (2 * grid.dimensions - 1) * grid.cells_on(face).size() : 0;
  return static_cast<double>(
      bytes + gate_links * (std::int64_t{sizeof(GateLink) + sizeof(GatePoint)} + 2 * real_bytes));
}

}  // namespace kernos::two_fluids
