// Bodies that the grid cannot show. Most often the units are wrong.
#pragma once

#include "kernos/cases/scene/geometry_keys.hpp"
#include "kernos/geometry/labels.hpp"

namespace kernos::cases {

// Where a body and the domain are, and what may bring them together.
std::string placement_advice(const geometry::Block& bounds, const Grid& grid, bool can_scale);

void refuse_invisible_bodies(const deck::Deck& deck, const BodyList& bodies, const Grid& grid,
                             const geometry::Labels& labels);

// Warnings.
std::vector<std::string> find_thin_parts(const deck::Deck& deck, const BodyList& bodies,
                                         const Grid& grid);

}  // namespace kernos::cases
