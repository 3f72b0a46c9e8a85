// What a run of two fluids says before it starts.
#pragma once

#include "kernos/cases/two_fluids/problem.hpp"

namespace kernos::two_fluids {

// Adds the fluids, their dimensionless numbers and the lattice's units.
void describe(const deck::Deck& deck, const Problem& problem, cases::Plan& plan);

}  // namespace kernos::two_fluids
