#pragma once

#include "kernos/cases/diffusion/problem.hpp"

namespace kernos::diffusion {

// Reads advection.file into the problem's advection. A snapshot of kernos-lbm may be of another
// grid, and brings its bodies and its openings.
void read_flow_file(deck::Deck& deck, const Keys& keys, Problem& problem);

}  // namespace kernos::diffusion
