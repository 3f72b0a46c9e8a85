// What a flow run writes once, at its end: line samples and pictures.
#pragma once

#include "kernos/cases/heat/heat.hpp"
#include "kernos/lbm/solver.hpp"
#include "kernos/output/history.hpp"
#include "kernos/output/output_folder.hpp"

namespace kernos::lbm {

// If the deck has any. `extra` names a last column, unless it is empty.
using ReadAt = std::function<std::vector<double>(const std::vector<Vector3>&)>;
void write_lines(const io::OutputFolder& folder, const Problem& problem, Sampler& solver,
                 const std::string& extra, const ReadAt& read_extra);

// Empty if the deck wants no pictures.
std::string draw_flow(const Problem& problem, const Solver& solver, const heat::Heat* heat);

void write_final_outputs(const io::OutputFolder& folder, const Problem& problem, Solver& solver,
                         const heat::Heat* heat, const io::History* history);

}  // namespace kernos::lbm
