#pragma once

#include "kernos/cases/scene/values.hpp"
#include "kernos/geometry/primitives.hpp"

namespace kernos::cases {

struct DomainKeys {
  deck::Schema& schema;
  Key<std::vector<std::int64_t>> cells = schema.integers(
      {"domain.cells", "cells along x, y and z; the count of entries sets the dimensions", "",
       Range::positive});
  Key<std::vector<double>> spacing = schema.numbers(
      {"domain.spacing", "the size of a cell", "1", Range::positive}, deck::Type::per_axis);
  Key<std::vector<double>> origin =
      schema.numbers({"domain.origin", "the domain's low corner", "0"}, deck::Type::per_axis);
  Key<std::vector<double>> margin = schema.numbers(
      {"domain.margin",
       "in place of cells and origin, the room around the bodies: on all sides, along each axis, "
       "or at `xmin`, `xmax` ... `zmax`",
       "", Range::not_negative},
      deck::Type::one_or_more);
  Key<std::vector<double>> subdivide = schema.numbers(
      {"domain.subdivide", "then cuts each cell, and so each voxel, into so many along an axis", "",
       Range::positive},
      deck::Type::per_axis);
  Key<std::vector<std::int64_t>> ranks = schema.integers(
      {"domain.ranks", "the MPI ranks along each axis; chosen when absent", "", Range::positive});
};

// What an image supplies where the deck is silent, or a fit.
struct DomainDefaults {
  std::optional<Index3> cells;
  std::optional<Vector3> spacing;
  std::optional<Vector3> origin;
  int dimensions = 0;  // or else as the cells suggest
};

// For domain.margin. bounds_on(grid) gives those of the bodies, on a grid with the right spacing.
DomainDefaults fit_domain(
    deck::Deck& deck, const DomainKeys& keys,
    const std::function<std::vector<geometry::Block>(const Grid&)>& bounds_on);

// Along each axis; 1 where the deck is silent.
Index3 read_subdivision(deck::Deck& deck, const DomainKeys& keys, int dimensions);

// `face_type` is the key "boundary.*.type", which tells the periodic axes. Returns this rank's
// share, or throws ranks::Idle if the grid is too small to give it one.
Grid read_grid(deck::Deck& deck, const DomainKeys& keys, const Key<std::string>& face_type,
               const DomainDefaults& defaults);

}  // namespace kernos::cases
