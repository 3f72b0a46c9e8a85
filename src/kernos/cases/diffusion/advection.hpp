// The flow that carries the value, from a deck.
#pragma once

#include "kernos/cases/diffusion/problem.hpp"
#include "kernos/output/output_folder.hpp"

namespace kernos::diffusion {

// The medium and the faces must have been read.
void read_advection(deck::Deck& deck, const Keys& keys, Problem& problem);

// Draws nothing unless the history has a value on some face.
void draw_breakthrough(const run::OutputFolder& folder);

}  // namespace kernos::diffusion
