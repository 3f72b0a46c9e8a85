// Words a flow's measurements as a report's columns and results.
#pragma once

#include "kernos/lbm/probes.hpp"
#include "kernos/run/simulation.hpp"
#include "permeability.hpp"
#include "problem.hpp"

namespace kernos::lbm {

struct Observation {
  double time;
  Measurement measured;
  std::vector<Load> loads;
  std::vector<ProbeReading> probes;
};

run::Report make_report(const Problem& problem, const std::optional<Darcy>& darcy,
                        const Observation& seen);

}  // namespace kernos::lbm
