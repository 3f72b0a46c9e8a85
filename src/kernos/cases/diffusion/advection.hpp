// The flow that carries the value, from a deck.
#pragma once

#include "kernos/cases/diffusion/problem.hpp"

namespace kernos::diffusion {

// The medium and the faces must have been read.
void read_advection(deck::Deck& deck, const Keys& keys, Problem& problem);

// Draws nothing unless the history has a value on some face.
void draw_breakthrough(const io::Path& path, const cases::Pictures& pictures,
                       const io::History::Table& history);

}  // namespace kernos::diffusion
