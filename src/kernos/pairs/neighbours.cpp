// Neighbours within a cutoff.
#include "kernos/pairs/kernels.hpp"
#include "kernos/pairs/neighbour_rows.hpp"

namespace kernos::pairs {
namespace {

constexpr int longest_ranked_row = 128;

// Calls visit(number, measure) for the pairs in a point's row, and returns how many neighbours it
// has in all. Of its own images, which come in opposite pairs, the row has the first half.
template <class Search, class Visit>
KERNOS_INLINE int visit_row(const Search& search, int own, const Visit& visit) {
  const int* const numbers = search.cells.numbers;
  const int number = numbers[own];
  int all = 0;
  if constexpr (Search::has_images) {
    search.visit_own_images(own, true, [&](int /*own*/, auto measure) { visit(number, measure); });
  }
  search.visit(own, false, [&](int other, typename Search::Real measure) {
    ++all;
    if (numbers[other] > number) visit(numbers[other], measure);
  });
  return all;
}

template <class Search>
void count_in(const Search& search, const Chosen& chosen, int* of_points, std::int64_t* in_rows) {
  for_each_index(
      "kernos::pairs::count_neighbours", chosen.count, KOKKOS_LAMBDA(std::int64_t k) {
        const int number = search.cells.numbers[chosen[k]];
        if (!chosen.holds(number)) return;
        int in_row = 0;
        const int all = visit_row(
            search, chosen[k], [&](int /*other*/, typename Search::Real /*measure*/) { ++in_row; });
        if (of_points != nullptr) of_points[number - chosen.band.first] = all;
        in_rows[number - chosen.band.first] = in_row;
      });
}

// A short row waits in the thread's own memory, and each entry goes straight to its rank. To sort
// in place would take a GPU many stores to far apart addresses.
template <class Search, class Write>
KERNOS_INLINE void write_ranked(const Search& search, int own, const Write& write) {
  std::array<int, longest_ranked_row> numbers;  // NOLINT(*-member-init): written before read
  std::array<typename Search::Real, longest_ranked_row> measures;  // NOLINT(*-member-init)
  int count = 0;
  visit_row(search, own, [&](int other, typename Search::Real measure) {
    numbers[count] = other;
    measures[count++] = measure;
  });
  // Several at a time, since the rows of all a GPU's threads overflow its first cache.
  constexpr int group = 8;
  for (int first = 0; first < count; first += group) {
    std::array<int, group> own_numbers{};
    std::array<int, group> ranks{};
    unroll<group>([&](auto k) { own_numbers[k] = numbers[std::min(first + k, count - 1)]; });
    for (int other = 0; other < count; ++other)
      unroll<group>([&](auto k) { ranks[k] += numbers[other] < own_numbers[k] ? 1 : 0; });
    unroll<group>([&](auto k) {
      if (first + k < count) write(ranks[k], own_numbers[k], measures[first + k]);
    });
  }
}

template <class Search, class Real>
void list_in(const Search& search, const Chosen& chosen, const std::int64_t* starts,
             std::int64_t* pairs, Real* distances) {
  const Found<std::int64_t, Real, 2> found{pairs + 1, distances};
  for_each_index(
      "kernos::pairs::list_neighbours", chosen.count, KOKKOS_LAMBDA(std::int64_t k) {
        const int number = search.cells.numbers[chosen[k]];
        if (!chosen.holds(number)) return;
        const std::int64_t begin = starts[number - chosen.band.first];
        const std::int64_t end = starts[number - chosen.band.first + 1];
        const auto write = [&](int place, int other, Real measure) {
          pairs[2 * (begin + place)] = number;
          found.set(begin + place, other - search.cells.pairs.column_base(),
                    search.distance_of(measure));
        };
        // Images have equal numbers, and so no ranks.
        if (!Search::has_images && end - begin <= longest_ranked_row)
          return write_ranked(search, chosen[k], write);
        int count = 0;
        visit_row(search, chosen[k],
                  [&](int other, Real measure) { write(count++, other, measure); });
        found.sort_by_number(begin, end);
      });
}

}  // namespace

template <class Real>
void count_neighbours(const CellList<Real>& cells, bool counts_images, Band points, int* of_points,
                      std::int64_t* in_rows) {
  with_search(cells, counts_images, [&](const auto& search) {
    count_in(search, {points, cells}, of_points, in_rows);
  });
}

template <class Real>
void list_neighbours(const CellList<Real>& cells, bool counts_images, Band rows,
                     const std::int64_t* row_starts, std::int64_t* pairs, Real* distances) {
  with_search(cells, counts_images, [&](const auto& search) {
    list_in(search, {rows, cells}, row_starts, pairs, distances);
  });
}

template void count_neighbours(const CellList<float>&, bool, Band, int*, std::int64_t*);
template void count_neighbours(const CellList<double>&, bool, Band, int*, std::int64_t*);
template void list_neighbours(const CellList<float>&, bool, Band, const std::int64_t*,
                              std::int64_t*, float*);
template void list_neighbours(const CellList<double>&, bool, Band, const std::int64_t*,
                              std::int64_t*, double*);

}  // namespace kernos::pairs
