// Words a diffusion run's results.
#pragma once

#include "kernos/cases/diffusion/problem.hpp"
#include "kernos/diffusion/probes.hpp"

namespace kernos::diffusion {

// Adds the latest step's solve to those of a run, which the summary and checkpoints hold.
void record_solve(const Problem& problem, const Solver& solver, cases::Json& solves);

// The probes' `readings` go into the columns only.
cases::Report make_report(const Problem& problem, const Solver& solver,
                          const std::vector<double>& readings, const cases::Json& solves);

}  // namespace kernos::diffusion
