// A step sees a flux, a held value or a source only at its ends, and would miss what lies between.
#pragma once

#include "kernos/cases/diffusion/problem.hpp"

namespace kernos::diffusion {

// For a step that was chosen. It stays if time.end is not given, or if it would get far too short.
void shorten_step_for_pulses(const deck::Deck& deck, Problem& problem);

void warn_of_missed_pulses(const deck::Deck& deck, Problem& problem);

}  // namespace kernos::diffusion
