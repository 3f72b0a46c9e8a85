// The time step of two fluids, which speed, tension, weight and viscosity all limit.
#pragma once

#include "kernos/cases/two_fluids/problem.hpp"

namespace kernos::two_fluids {

// Sets the flow's tau. Refuses a step that the deck gives, if it would be unstable.
void choose_time_step(deck::Deck& deck, const lbm::Keys& keys, Problem& problem);

}  // namespace kernos::two_fluids
