// Whether the grid can follow the bodies as they move.
#pragma once

#include "kernos/cases/lbm/problem.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

// Refuses what cannot be run, and adds lines and warnings to the plan.
void check_motions(const deck::Deck& deck, const Problem& problem, const Obstacles& obstacles,
                   cases::Plan& plan);

}  // namespace kernos::lbm
