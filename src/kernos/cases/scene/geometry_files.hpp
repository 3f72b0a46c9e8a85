// Geometry entries that come from files. `k` is the entry's number.
#pragma once

#include "kernos/cases/scene/geometry_keys.hpp"

namespace kernos::cases {

geometry::Packing read_packing(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                               const Grid& grid);
geometry::Mesh read_mesh(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                         const Grid& grid);
// The image's box of cells, from its header.
Box place_image(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                const DomainKeys& domain);
geometry::Voxels read_voxels(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                             const DomainKeys& domain, const Grid& grid, const Box& placed);

}  // namespace kernos::cases
