// Open faces and openings that cannot do what a deck asks of them.
#pragma once

#include "kernos/cases/lbm/problem.hpp"
#include "kernos/geometry/labels.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

// A warning, if fluid is pumped into or out of a space that has no outlet.
std::optional<std::string> find_trapped_inflow(const Problem& problem, const Obstacles& obstacles);

void refuse_blind_openings(const deck::Deck& deck, const Problem& problem, const Links& links);

// Of a pressure face.
double mean_pressure_on(const Settings& settings, int face, double time);

// Of a face with one pressure from top to bottom, under gravity. Refuses one that must diverge.
std::vector<std::string> find_missing_heads(const deck::Deck& deck, const Problem& problem);

// For snapshots: in the cells around each opening its number from 1, so that diffusion can carry
// the flow on. Empty if there are none but whole faces.
std::optional<FieldAccess> mark_openings(const Settings& settings);

}  // namespace kernos::lbm
