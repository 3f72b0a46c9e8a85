// Words a flow's measurements as a report's columns and results.
#pragma once

#include "kernos/cases/lbm/problem.hpp"
#include "kernos/cases/simulation.hpp"
#include "kernos/lbm/readout/probes.hpp"

namespace kernos::lbm {

struct Observation {
  double time;
  Measurement measured;
  std::vector<Load> loads;
  std::vector<ProbeReading> probes;
  std::vector<BodyMotion> motions;
};

// The probes go into the columns only.
cases::Report make_report(const Problem& problem, const Observation& seen);

void add_probe_columns(const Problem& problem, const std::vector<ProbeReading>& readings,
                       cases::Report& report);
void add_probe_results(const Problem& problem, const std::vector<ProbeReading>& readings,
                       cases::Json& results);
// With the open faces.
void add_opening_results(const Problem& problem, const Observation& seen, const Solver& solver,
                         cases::Json& results);

// Of a steady flow through openings, if the walls lose or add a part of it.
void warn_of_leak(const Problem& problem, cases::Report& report);

// Of a force that neither Cd nor Cl shows.
void warn_of_side_force(const Problem& problem, const Observation& seen, cases::Report& report);

}  // namespace kernos::lbm
