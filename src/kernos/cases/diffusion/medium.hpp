// The stages of reading a medium with its faces, whichever solver's deck holds it.
#pragma once

#include "kernos/cases/diffusion/problem.hpp"

namespace kernos::diffusion {

// Needs the scene and the method.
void read_medium(deck::Deck& deck, const MediumKeys& keys, const cases::Context& context,
                 Problem& problem);
void read_face(deck::Deck& deck, const MediumKeys& keys, int face, std::string_view type,
               Problem& problem);
// Once the faces and the flow are known.
void finish_medium(deck::Deck& deck, const MediumKeys& keys, bool has_start, Problem& problem);
// Once the steps are.
void check_formulas(const deck::Deck& deck, const Problem& problem);

}  // namespace kernos::diffusion
