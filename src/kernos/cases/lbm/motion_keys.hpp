// Reads how bodies move.
#pragma once

#include "kernos/cases/lbm/problem.hpp"

namespace kernos::lbm {

// For a body whose other keys have been read. Marks its shape if it moves.
void read_motion(deck::Deck& deck, const Keys& keys, std::size_t k, const Settings& settings,
                 Body& body);

// Of any point of a body that has formulas, at that time.
double speed_by_formulas(const Body& body, const Grid& grid, double time);

}  // namespace kernos::lbm
