#pragma once

#include "../support.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

// In lattice units, with walls all round. One layer of cells gives a 2D flow unless told otherwise.
inline Settings lattice_box(const Index3& cells, double tau, int dimensions = 0) {
  Settings settings;
  if (dimensions == 0) dimensions = cells[2] == 1 ? 2 : 3;
  settings.grid = {
      .dimensions = dimensions, .cells = cells, .origin = {0, 0, dimensions == 2 ? -0.5 : 0}};
  settings.lattice = dimensions == 2 ? LatticeKind::d2q9 : LatticeKind::d3q19;
  settings.tau = tau;
  settings.viscosity = (tau - 0.5) / 3;
  return settings;
}

inline std::unique_ptr<Solver> run_for(const Settings& settings, std::int64_t steps) {
  std::unique_ptr<Solver> solver = make_solver(settings, Obstacles(settings));
  solver->advance(steps);
  return solver;
}

inline std::vector<double> velocities(const Solver& solver, const Box& box) {
  return test::read_field(solver.fields().at(0), box);
}

inline std::vector<double> pressures(const Solver& solver, const Box& box) {
  return test::read_field(solver.fields().at(1), box);
}

}  // namespace kernos::lbm
