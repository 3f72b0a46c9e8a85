// Which of the sorted points a search for neighbours visits.
#pragma once

#include "kernos/pairs/search.hpp"

namespace kernos::pairs {

// The sorted points to visit for a band: all in their own order, which is fastest, or just those.
struct Chosen {
  Band band;
  const int* places;  // null for all
  std::int64_t count;

  template <class Real>
  Chosen(Band numbers, const CellList<Real>& cells)
      : band(numbers),
        places(4 * size() > 3 * std::int64_t{cells.sorted.pairs.points} ? nullptr
                                                                        : cells.places.data()),
        count(places == nullptr ? cells.sorted.pairs.points : size()) {}

  KERNOS_INLINE std::int64_t size() const { return band.last - band.first; }
  KERNOS_INLINE bool holds(int number) const { return band.first <= number && number < band.last; }
  KERNOS_INLINE int operator[](std::int64_t k) const {
    return places == nullptr ? static_cast<int>(k) : places[band.first + k];
  }
};

}  // namespace kernos::pairs
