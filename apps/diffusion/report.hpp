// Words a diffusion run's results.
#pragma once

#include "kernos/diffusion/probes.hpp"
#include "problem.hpp"

namespace kernos::diffusion {

// Adds the latest step's solve to those of a run, which the summary and checkpoints hold.
void record_solve(const Problem& problem, const Solver& solver, run::Json& solves);

run::Report make_report(const Problem& problem, Solver& solver, const Probes& probes,
                        const run::Json& solves, bool with_sketch);

}  // namespace kernos::diffusion
