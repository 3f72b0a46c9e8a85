// Words a flow's measurements as a report's columns and results.
#pragma once

#include "kernos/cases/lbm/permeability.hpp"
#include "kernos/cases/lbm/problem.hpp"
#include "kernos/cases/simulation.hpp"
#include "kernos/lbm/readout/probes.hpp"

namespace kernos::lbm {

struct Observation {
  double time;
  Measurement measured;
  std::vector<Load> loads;
  std::vector<ProbeReading> probes;
};

cases::Report make_report(const Problem& problem, const std::optional<Darcy>& darcy,
                          const Observation& seen);

}  // namespace kernos::lbm
