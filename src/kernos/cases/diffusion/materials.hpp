// Reads what each cell is made of, and what it holds at the start.
#pragma once

#include "kernos/cases/diffusion/problem.hpp"

namespace kernos::diffusion {

// Needs the problem's grid, bodies and method.
void read_materials(deck::Deck& deck, const MediumKeys& keys, Problem& problem);

}  // namespace kernos::diffusion
