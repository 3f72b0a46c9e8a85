// What the searches for neighbours share.
#pragma once

#include "kernos/pairs/search.hpp"

namespace kernos::pairs {

// Rows of neighbours, one after the other. Their numbers lie `Apart` from each other.
template <class Number, class Distance, int Apart = 1>
struct Found {
  Number* numbers;
  Distance* distances;

  KERNOS_INLINE void set(std::int64_t place, Number number, Distance distance) const {
    numbers[place * Apart] = number;
    distances[place] = distance;
  }

  // Moves entries up by `gap` from `place` down to `begin`, until the new one is in order.
  template <class IsAfter>
  KERNOS_INLINE void insert(std::int64_t begin, std::int64_t place, std::int64_t gap, Number number,
                            Distance distance, const IsAfter& is_after) const {
    for (; place - gap >= begin && is_after(place - gap); place -= gap)
      set(place, numbers[(place - gap) * Apart], distances[place - gap]);
    set(place, number, distance);
  }

  // Keeps the nearest `count` in order from `begin` on, and equals by number. Returns the new size.
  KERNOS_INLINE int keep_nearest(std::int64_t begin, int size, int count, Number number,
                                 Distance distance) const {
    const auto is_after = [&](std::int64_t k) {
      return distances[k] > distance || (distances[k] == distance && numbers[k * Apart] > number);
    };
    if (size == count && !is_after(begin + count - 1)) return size;
    insert(begin, begin + std::min(size, count - 1), 1, number, distance, is_after);
    return std::min(size + 1, count);
  }

  // And one point's images by distance. Shell's method needs no further memory.
  KERNOS_INLINE void sort_by_number(std::int64_t begin, std::int64_t end) const {
    for (std::int64_t gap = end - begin; gap > 1;) {
      gap = gap / 3 + 1;
      for (std::int64_t k = begin + gap; k < end; ++k) {
        const Number number = numbers[k * Apart];
        const Distance distance = distances[k];
        insert(begin, k, gap, number, distance, [&](std::int64_t other) {
          const Number before = numbers[other * Apart];
          return before > number || (before == number && distances[other] > distance);
        });
      }
    }
  }
};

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
