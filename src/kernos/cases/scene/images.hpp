// Geometry entries that are images.
#pragma once

#include "kernos/cases/scene/geometry_keys.hpp"
#include "kernos/formats/images/image.hpp"

namespace kernos::cases {

struct PlacedImage {
  io::Image image;
  Box voxels;  // that the crop leaves
  Box cells;   // before they are subdivided
};

// From its header. `k` is the entry's number.
PlacedImage place_image(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                        const DomainKeys& domain);

// The size of a cell for an image that is run without a deck, if its header has one.
std::optional<Vector3> spacing_from_header(const deck::Deck& deck, const PlacedImage& placed);

struct ImageBody {
  geometry::Voxels voxels;
  Phases phases;
};

// Each voxel takes `parts` cells along each axis.
ImageBody read_voxels(deck::Deck& deck, const GeometryKeys& keys, std::size_t k, const Grid& grid,
                      const PlacedImage& placed, const Index3& parts);

}  // namespace kernos::cases
