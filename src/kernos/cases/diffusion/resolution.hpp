// What cells, each of one material, get wrong about the bodies.
#pragma once

#include "kernos/cases/diffusion/problem.hpp"

namespace kernos::diffusion {

// The part of the domain that a body may fill.
Region region_around(const geometry::Shape& shape, const Grid& grid);

// Of a source whose body gets another volume, and of a layer that falls between two cells.
void warn_of_coarse_cells(const deck::Deck& deck, const MediumKeys& keys, Problem& problem);

}  // namespace kernos::diffusion
