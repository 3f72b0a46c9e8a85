// Each point's nearest neighbours.
#include "kernos/device/reduce.hpp"
#include "kernos/pairs/chosen.hpp"
#include "kernos/pairs/kernels.hpp"
#include "kernos/pairs/tree.hpp"

namespace kernos::pairs {
namespace {

// Rows of neighbours, one after the other.
struct Nearest {
  int* numbers;
  double* distances;

  // Keeps the nearest `count` in order from `begin` on, and equals by number. Returns the new size.
  KERNOS_INLINE int keep_nearest(std::int64_t begin, int size, int count, int number,
                                 double distance) const {
    const auto is_after = [&](std::int64_t k) {
      return distances[k] > distance || (distances[k] == distance && numbers[k] > number);
    };
    if (size == count && !is_after(begin + count - 1)) return size;
    std::int64_t place = begin + std::min(size, count - 1);
    for (; place > begin && is_after(place - 1); --place) {
      numbers[place] = numbers[place - 1];
      distances[place] = distances[place - 1];
    }
    numbers[place] = number;
    distances[place] = distance;
    return std::min(size + 1, count);
  }
};

// Finishes the rows that have enough neighbours in range. Returns how many are left.
template <class Search>
double search_nearest(const Search& search, int count, const Chosen& chosen, const Nearest& found,
                      const Array<bool>& is_done) {
  for_each_index(
      "kernos::pairs::search_nearest", chosen.count, KOKKOS_LAMBDA(std::int64_t index) {
        const CellView& cells = search.cells;
        const int own = chosen[index];
        const std::int64_t row = cells.numbers[own] - chosen.band.first;
        if (!chosen.holds(cells.numbers[own]) || is_done(row)) return;
        int size = 0;
        search.visit(own, false, [&](int other, typename Search::Real measure) {
          size = found.keep_nearest(row * count, size, count,
                                    cells.numbers[other] - cells.pairs.column_base(),
                                    static_cast<double>(search.distance_of(measure)));
        });
        is_done(row) = size == count;
      });
  const auto left = reduce_indices<Reduction<1>>(
      "kernos::pairs::count_unfinished", chosen.size(),
      KOKKOS_LAMBDA(std::int64_t row, Reduction<1> & partial) {
        partial.sum[0] += is_done(row) ? 0 : 1;
      });
  return left.sum[0];
}

// What the next search_nearest would have to measure.
double count_candidates(const CellView& cells, const int* places, Band rows,
                        const Array<bool>& is_done) {
  const auto total = reduce_indices<Reduction<1>>(
      "kernos::pairs::count_candidates", rows.last - rows.first,
      KOKKOS_LAMBDA(std::int64_t row, Reduction<1> & partial) {
        if (is_done(row)) return;
        cells.visit_candidates(places[rows.first + row], false,
                               [&](int first, int last) { partial.sum[0] += last - first; });
      });
  return total.sum[0];
}

// Finishes all the rows that are left.
template <class Space, class Real>
void search_tree(const Space& space, const TreeView<Real>& tree, const ExclusionView& exclusions,
                 int column_base, int count, Band rows, const Nearest& found,
                 const Array<bool>& is_done) {
  for_each_index(
      "kernos::pairs::search_tree", rows.last - rows.first, KOKKOS_LAMBDA(std::int64_t row) {
        if (is_done(row)) return;
        const auto own = static_cast<int>(rows.first + row);
        int size = 0;
        const auto farthest = [&] {
          return size < count ? std::numeric_limits<double>::infinity()
                              : found.distances[(row + 1) * count - 1];
        };
        tree.visit_near(own, farthest, [&](int other) {
          if (other == own || exclusions.excludes(own, other)) return;
          const auto distance =
              static_cast<double>(space.distance(space.load(own), space.load(other)));
          size = found.keep_nearest(row * count, size, count, other - column_base, distance);
        });
      });
}

// The mean number of points in a point's bucket.
double crowding_of(const CellView& cells) {
  const auto total = reduce_indices<Reduction<1>>(
      "kernos::pairs::crowding", cells.grid.buckets,
      KOKKOS_LAMBDA(std::int64_t k, Reduction<1> & partial) {
        const double size = cells.starts[k + 1] - cells.starts[k];
        partial.sum[0] += size * size;
      });
  return total.sum[0] / cells.pairs.points;
}

}  // namespace

// The range starts small enough for the densest cluster, and grows for the rows that are left,
// until it holds so many points that a tree is quicker.
template <class Real>
NeighbourList find_nearest(const Sample& sample, const DevicePoints<Real>& points, int count,
                           Band rows) {
  constexpr double everything = std::numeric_limits<double>::infinity();
  constexpr double few_rows = 32;
  const std::int64_t row_count = rows.last - rows.first;
  const Array<int> numbers = allocate<int>("kernos::pairs::neighbours", row_count * count);
  const Array<double> distances =
      allocate<double>("kernos::pairs::neighbour_distances", row_count * count);
  const Nearest found{numbers.data(), distances.data()};
  const Array<bool> is_done = allocate_zeros<bool>("kernos::pairs::is_done", row_count);
  CellList<Real> cells;
  // Cells in three of many dimensions exclude too little, and for a termwise metric nothing.
  double range = points.dimensions > most_tree_dimensions || points.metric.is_termwise()
                     ? everything
                     : guess_distance(sample, points.metric, count);
  sort_into_cells(sample, points, range, cells);
  for (int k = 0; k < 16 && range < everything && crowding_of(cells.view()) > 4.0 * count + 16; ++k)
    sort_into_cells(sample, points, range /= 3, cells);

  const auto search = [&](const auto& within) {
    return search_nearest(within, count, {rows, cells}, found, is_done);
  };
  for (auto before = static_cast<double>(row_count);;) {
    const double left = with_search(cells, search);
    if (left == 0 || range == everything) return {to_host(numbers), to_host(distances)};
    range = left <= few_rows || range == 0 ? everything : range * (left == before ? 4 : 2);
    before = left;
    sort_into_cells(sample, points, range, cells);
    // As many candidates take about as long as it does to build the tree and to search it.
    const double tree_work = (on_gpu ? 2e4 : 200) * points.count() + 2000 * left;
    if (count_candidates(cells.view(), cells.places.data(), rows, is_done) > tree_work) break;
  }
  const KdTree<Real> tree(points);
  with_space(points, [&](const auto& space) {
    search_tree(space, tree.view(), points.exclusions, points.pairs.column_base(), count, rows,
                found, is_done);
  });
  return {to_host(numbers), to_host(distances)};
}

template NeighbourList find_nearest(const Sample&, const DevicePoints<float>&, int, Band);
template NeighbourList find_nearest(const Sample&, const DevicePoints<double>&, int, Band);

}  // namespace kernos::pairs
