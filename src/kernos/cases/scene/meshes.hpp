// Geometry entries that are meshes. `k` is the entry's number.
#pragma once

#include "kernos/cases/scene/geometry_keys.hpp"

namespace kernos::cases {

struct PlacedMesh {
  Facets facets;
  double rounding = 0;  // how far reading may have moved a corner
};

PlacedMesh place_mesh(deck::Deck& deck, const GeometryKeys& keys, std::size_t k);

// `sheets` is what the solver makes of a sheet.
geometry::Shape make_mesh(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                          PlacedMesh placed, const Grid& grid, geometry::Filling sheets);

// What was found in each, with its rims.
std::vector<std::string> describe_meshes(const BodyList& bodies);

}  // namespace kernos::cases
