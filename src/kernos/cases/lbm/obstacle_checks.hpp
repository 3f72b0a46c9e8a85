// What both modes of a flow demand of the grid and the bodies in it.
#pragma once

#include "kernos/cases/lbm/problem.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

void require_cubic_cells(const deck::Deck& deck, const cases::Scene& scene);
void require_few_enough_cells(const deck::Deck& deck, const Grid& grid);

// Refuses bodies that the grid cannot show, or that leave no fluid.
void check_obstacles(const deck::Deck& deck, const Problem& problem, const Obstacles& obstacles);

// To be saved as "geometry". Refuses a geometry whose file has changed since `saved`, if any.
std::uint64_t checked_fingerprint(const deck::Deck& deck, const Settings& settings,
                                  const Obstacles& obstacles, const cases::Json* saved);

}  // namespace kernos::lbm
