// Neighbours within a cutoff.
#include "kernos/pairs/chosen.hpp"
#include "kernos/pairs/kernels.hpp"

namespace kernos::pairs {
namespace {

constexpr int longest_ranked_row = 128;

// A GPU's threads write rows that lie far apart, so each store counts. A pair and its distance
// first go in one store to where the pair's two numbers will be, and a second kernel unpacks them.
struct alignas(on_gpu ? 16 : 8) Entry {
  int row, column;
  double distance;

  KERNOS_INLINE bool is_before(const Entry& other) const {
    return column < other.column || (column == other.column && distance < other.distance);
  }
};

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

// A short row waits in the thread's own memory, and each entry goes straight to its rank.
template <class Search, class Write>
KERNOS_INLINE void write_ranked(const Search& search, int own, const Write& write) {
  std::array<int, longest_ranked_row> numbers;  // NOLINT(*-member-init): written before read
  std::array<typename Search::Real, longest_ranked_row> measures;  // NOLINT(*-member-init)
  int count = 0;
  visit_row(search, own, [&](int other, typename Search::Real measure) {
    numbers[count] = other;
    measures[count++] = measure;
  });
  for (int k = 0; k < count; ++k) {
    int rank = 0;
    for (int other = 0; other < count; ++other) rank += numbers[other] < numbers[k] ? 1 : 0;
    write(rank, numbers[k], measures[k]);
  }
}

// By number, and one point's images by distance. Shell's method needs no further memory.
KERNOS_INLINE void sort_row(Entry* row, int count) {
  for (int gap = count; gap > 1;) {
    gap = gap / 3 + 1;
    for (int k = gap; k < count; ++k) {
      const Entry entry = row[k];
      int place = k;
      for (; place >= gap && entry.is_before(row[place - gap]); place -= gap)
        row[place] = row[place - gap];
      row[place] = entry;
    }
  }
}

template <class Search>
void list_in(const Search& search, const Chosen& chosen, const std::int64_t* starts,
             Entry* entries) {
  using Real = typename Search::Real;
  for_each_index(
      "kernos::pairs::list_neighbours", chosen.count, KOKKOS_LAMBDA(std::int64_t k) {
        const int number = search.cells.numbers[chosen[k]];
        if (!chosen.holds(number)) return;
        const std::int64_t* const start = starts + (number - chosen.band.first);
        Entry* const row = entries + start[0];
        const auto write = [&](int place, int other, Real measure) {
          row[place] = {number, other - search.cells.pairs.column_base(),
                        static_cast<double>(search.distance_of(measure))};
        };
        // Images have equal numbers, and so no ranks.
        if (!Search::has_images && start[1] - start[0] <= longest_ranked_row)
          return write_ranked(search, chosen[k], write);
        int count = 0;
        visit_row(search, chosen[k],
                  [&](int other, Real measure) { write(count++, other, measure); });
        sort_row(row, count);
      });
}

template <class Real>
void unpack_entries(std::int64_t count, std::int64_t* pairs, Real* distances) {
  for_each_index(
      "kernos::pairs::unpack_neighbours", count, KOKKOS_LAMBDA(std::int64_t k) {
        Entry entry{};
        memcpy(&entry, reinterpret_cast<const Entry*>(pairs) + k, sizeof(entry));
        pairs[2 * k] = entry.row;
        pairs[2 * k + 1] = entry.column;
        distances[k] = static_cast<Real>(entry.distance);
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
                     const std::int64_t* row_starts, std::int64_t count, std::int64_t* pairs,
                     Real* distances) {
  with_search(cells, counts_images, [&](const auto& search) {
    list_in(search, {rows, cells}, row_starts, reinterpret_cast<Entry*>(pairs));
  });
  unpack_entries(count, pairs, distances);
}

template void count_neighbours(const CellList<float>&, bool, Band, int*, std::int64_t*);
template void count_neighbours(const CellList<double>&, bool, Band, int*, std::int64_t*);
template void list_neighbours(const CellList<float>&, bool, Band, const std::int64_t*, std::int64_t,
                              std::int64_t*, float*);
template void list_neighbours(const CellList<double>&, bool, Band, const std::int64_t*,
                              std::int64_t, std::int64_t*, double*);

}  // namespace kernos::pairs
