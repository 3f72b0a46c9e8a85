// What a flow run writes once, at its end: line samples and pictures.
#pragma once

#include "kernos/lbm/solver.hpp"
#include "kernos/run/output_folder.hpp"
#include "problem.hpp"

namespace kernos::lbm {

void write_final_outputs(const run::OutputFolder& folder, const Problem& problem, Solver& solver);

}  // namespace kernos::lbm
