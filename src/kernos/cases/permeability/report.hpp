// What a permeability run says of its sample.
#pragma once

#include "kernos/cases/permeability/problem.hpp"
#include "kernos/lbm/creeping/solver.hpp"

namespace kernos::lbm {

// Before it starts.
std::vector<std::string> describe_sample(const PermeabilityProblem& problem, double porosity);

// The summary's entry for an axis.
cases::Json entry_of(const PermeabilityProblem& problem, const PoreSpace& space, int axis,
                     const Seepage& seepage);

// `entries` are those of the axes that are solved, by name.
cases::Report report_permeability(const PermeabilityProblem& problem, const PoreSpace& space,
                                  const cases::Json& entries);

}  // namespace kernos::lbm
