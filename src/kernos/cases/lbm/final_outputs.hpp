// What a flow run writes once, at its end: line samples and pictures.
#pragma once

#include "kernos/cases/lbm/problem.hpp"
#include "kernos/lbm/solver.hpp"
#include "kernos/output/output_folder.hpp"

namespace kernos::lbm {

void write_final_outputs(const run::OutputFolder& folder, const Problem& problem, Solver& solver);

}  // namespace kernos::lbm
