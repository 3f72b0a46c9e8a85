// Words the measurements of two fluids as a report's columns, results and warnings.
#pragma once

#include "kernos/cases/two_fluids/problem.hpp"
#include "kernos/lbm/readout/probes.hpp"
#include "kernos/lbm/two_fluids/solver.hpp"

namespace kernos::two_fluids {

inline constexpr std::array<const char*, 2> fluid_names{"first_fluid", "second_fluid"};

struct Observation {
  double time = 0;
  Measurement measured;
  std::vector<lbm::ProbeReading> probes;
  std::vector<double> probe_fractions;
};

// Of the second fluid. NaN in a body.
std::vector<double> fractions_at(const Grid& grid, const std::vector<Vector3>& points,
                                 Solver& solver);

cases::Report make_report(const Problem& problem, const Observation& seen);

}  // namespace kernos::two_fluids
