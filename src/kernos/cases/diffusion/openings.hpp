#pragma once

#include "kernos/cases/diffusion/problem.hpp"

namespace kernos::diffusion {

// Finds what the flow lets in or out in this rank's cells around each of its openings, and reads
// the entries of [[opening]] that say what enters.
void read_openings(deck::Deck& deck, const Keys& keys, const std::map<Index3, int>& cells,
                   Problem& problem);

}  // namespace kernos::diffusion
