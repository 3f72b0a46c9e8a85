// The part of a plan that is the same for one fluid and for two.
#pragma once

#include "kernos/cases/lbm/obstacle_checks.hpp"

namespace kernos::lbm {

Obstacles checked_obstacles(const deck::Deck& deck, const Problem& problem);

// Without the memory and the description.
cases::Plan plan_flow(const deck::Deck& deck, const Problem& problem, const Obstacles& obstacles);

}  // namespace kernos::lbm
