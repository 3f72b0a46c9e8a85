// Sphere lists from their files. `k` is the entry's number.
#pragma once

#include "kernos/cases/scene/geometry_keys.hpp"
#include "kernos/core/errors.hpp"

namespace kernos::cases {

// Puts the key in front of what a reader has to say.
template <class Read>
auto read_file(deck::Deck& deck, const Key<io::Input>& key, const Read& read) {
  const io::Input input = deck.get(key);
  try {
    return read(input);
  } catch (const InputError& error) {
    deck.refuse(key.path, std::string("is unusable: ") + error.what());
  }
}

geometry::Packing read_packing(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                               const Grid& grid);

}  // namespace kernos::cases
