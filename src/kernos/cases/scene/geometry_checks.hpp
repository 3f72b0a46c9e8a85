// Bodies that the grid cannot show. Most often the units are wrong.
#pragma once

#include "kernos/cases/scene/geometry_keys.hpp"
#include "kernos/geometry/labels.hpp"

namespace kernos::cases {

// Where a body and the domain are, and what may bring them together.
std::string placement_advice(const geometry::Block& bounds, const Grid& grid, bool can_scale);

// `has_thin_walls` tells of a body that a solver sees although it may cover no cell.
void refuse_invisible_bodies(const deck::Deck& deck, const BodyList& bodies, const Grid& grid,
                             const geometry::Labels& labels,
                             const std::vector<bool>& has_thin_walls = {});

// Warnings. A solver that makes tight walls of them needs none for meshes.
std::vector<std::string> find_thin_parts(const deck::Deck& deck, const BodyList& bodies,
                                         const Grid& grid, bool includes_meshes);

}  // namespace kernos::cases
