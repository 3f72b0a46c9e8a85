#pragma once

#include "kernos/cases/scene/values.hpp"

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
  Key<std::vector<std::int64_t>> ranks = schema.integers(
      {"domain.ranks", "the MPI ranks along each axis; chosen when absent", "", Range::positive});
};

// What an image supplies where the deck is silent.
struct DomainDefaults {
  std::optional<Index3> cells;
  std::optional<Vector3> spacing;
};

// `face_type` is the key "boundary.*.type", which tells the periodic axes. Returns this rank's
// share, or throws ranks::Idle if the grid is too small to give it one.
Grid read_grid(deck::Deck& deck, const DomainKeys& keys, const Key<std::string>& face_type,
               const DomainDefaults& defaults);

}  // namespace kernos::cases
