// Reads what happens on surfaces and at contacts, and cuts the cells.
#pragma once

#include "kernos/cases/diffusion/problem.hpp"

namespace kernos::diffusion {

// Once the materials are known.
void read_surfaces(deck::Deck& deck, const MediumKeys& keys, Problem& problem);

// 0 if it is absent. Radiation needs kelvin, which `ambient` may give cause to doubt.
double read_emissivity(deck::Deck& deck, const MediumKeys& keys, const Key<double>& key,
                       const Formula& ambient, const Grid& grid);

// Once all else of the medium and the faces is known. Powers then become sources.
void cut_cells(const deck::Deck& deck, const MediumKeys& keys, Problem& problem);

}  // namespace kernos::diffusion
