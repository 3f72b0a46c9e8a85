// Neighbours within a cutoff, and the nearest ones.
#include "kernos/device/reduce.hpp"
#include "kernos/pairs/kernels.hpp"
#include "kernos/pairs/tree.hpp"

namespace kernos::pairs {
namespace {

// Calls visit(number, distance) for a sorted point's partners up to the range.
template <class Space, class Visit>
KERNOS_INLINE void visit_within(const Space& space, const CellView& cells, int own,
                                typename Space::Real range, const Visit& visit) {
  constexpr int run_length = on_gpu ? 1 : 8;
  const auto point = space.load(own);
  cells.visit_candidates(own, false, [&](int first, int last) {
    for (; first < last; first += run_length) {
      const auto distances =
          space.template distances<run_length>(point, space.template load_run<run_length>(first));
      for (int k = 0; k < std::min(+run_length, last - first); ++k) {
        if (distances[k] <= range && cells.are_paired(cells.numbers[own], cells.numbers[first + k]))
          visit(cells.numbers[first + k], static_cast<double>(distances[k]));
      }
    }
  });
}

struct Found {
  Array<int> points;
  Array<double> distances;

  explicit Found(std::int64_t count)
      : points(allocate<int>("kernos::pairs::neighbours", count)),
        distances(allocate<double>("kernos::pairs::neighbour_distances", count)) {}

  KERNOS_INLINE void set(std::int64_t place, int point, double distance) const {
    points(place) = point;
    distances(place) = distance;
  }

  // Moves entries up by `gap` from `place` down to `begin`, until the new one is in order.
  template <class IsAfter>
  KERNOS_INLINE void insert(std::int64_t begin, std::int64_t place, std::int64_t gap, int point,
                            double distance, const IsAfter& is_after) const {
    for (; place - gap >= begin && is_after(place - gap); place -= gap)
      set(place, points(place - gap), distances(place - gap));
    set(place, point, distance);
  }

  // Keeps the nearest `count` in order from `begin` on, and equals by number. Returns the new size.
  KERNOS_INLINE int keep_nearest(std::int64_t begin, int size, int count, int point,
                                 double distance) const {
    const auto is_after = [&](std::int64_t k) {
      return distances(k) > distance || (distances(k) == distance && points(k) > point);
    };
    if (size == count && !is_after(begin + count - 1)) return size;
    insert(begin, begin + std::min(size, count - 1), 1, point, distance, is_after);
    return std::min(size + 1, count);
  }

  // Shell's method, which needs no further memory.
  KERNOS_INLINE void sort_by_point(std::int64_t begin, std::int64_t end) const {
    for (std::int64_t gap = end - begin; gap > 1;) {
      gap = gap / 3 + 1;
      for (std::int64_t k = begin + gap; k < end; ++k) {
        const int point = points(k);
        insert(begin, k, gap, point, distances(k),
               [&](std::int64_t other) { return points(other) > point; });
      }
    }
  }

  NeighbourList list() const { return {to_host(points), to_host(distances)}; }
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

template <class Space>
NeighbourCounts count_in(const Space& space, const CellView& cells, double cutoff,
                         const Chosen& chosen) {
  const auto range = static_cast<typename Space::Real>(cutoff);
  const Array<int> of_points = allocate<int>("kernos::pairs::neighbour_counts", chosen.size());
  const Array<int> in_rows = allocate<int>("kernos::pairs::row_counts", chosen.size());
  for_each_index(
      "kernos::pairs::count_neighbours", chosen.count, KOKKOS_LAMBDA(std::int64_t k) {
        const int own = chosen[k];
        const int number = cells.numbers[own];
        if (!chosen.holds(number)) return;
        int all = 0;
        int later = 0;
        visit_within(space, cells, own, range, [&](int other, double /*distance*/) {
          ++all;
          later += other > number ? 1 : 0;
        });
        of_points(number - chosen.band.first) = all;
        in_rows(number - chosen.band.first) = later;
      });
  return {to_host(of_points), to_host(in_rows)};
}

template <class Space>
NeighbourList list_in(const Space& space, const CellView& cells, double cutoff, const int* places,
                      Band rows, const std::vector<std::int64_t>& row_starts) {
  const auto range = static_cast<typename Space::Real>(cutoff);
  const Array<std::int64_t> starts = to_device("kernos::pairs::row_starts", row_starts);
  const Found found(row_starts.back());
  for_each_index(
      "kernos::pairs::list_neighbours", rows.last - rows.first, KOKKOS_LAMBDA(std::int64_t k) {
        const std::int64_t row = rows.first + k;
        std::int64_t next = starts(k);
        visit_within(space, cells, places[row], range, [&](int other, double distance) {
          if (other > row) found.set(next++, other - cells.pairs.column_base(), distance);
        });
        found.sort_by_point(starts(k), next);
      });
  return found.list();
}

// Finishes the rows that have enough neighbours in range. Returns how many are left.
template <class Space>
double search_nearest(const Space& space, const CellView& cells, double cutoff, int count,
                      const Chosen& chosen, const Found& found, const Array<bool>& is_done) {
  const auto range = static_cast<typename Space::Real>(cutoff);
  for_each_index(
      "kernos::pairs::search_nearest", chosen.count, KOKKOS_LAMBDA(std::int64_t index) {
        const int own = chosen[index];
        const std::int64_t row = cells.numbers[own] - chosen.band.first;
        if (!chosen.holds(cells.numbers[own]) || is_done(row)) return;
        int size = 0;
        visit_within(space, cells, own, range, [&](int other, double distance) {
          size = found.keep_nearest(row * count, size, count, other - cells.pairs.column_base(),
                                    distance);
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
void search_tree(const Space& space, const TreeView<Real>& tree, int column_base, int count,
                 Band rows, const Found& found, const Array<bool>& is_done) {
  for_each_index(
      "kernos::pairs::search_tree", rows.last - rows.first, KOKKOS_LAMBDA(std::int64_t row) {
        if (is_done(row)) return;
        const auto own = static_cast<int>(rows.first + row);
        int size = 0;
        const auto farthest = [&] {
          return size < count ? std::numeric_limits<double>::infinity()
                              : found.distances((row + 1) * count - 1);
        };
        tree.visit_near(own, farthest, [&](int other) {
          if (other == own) return;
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

template <class Real>
NeighbourCounts count_neighbours(const CellList<Real>& cells, Band points) {
  const auto count = [&](const auto& space) {
    return count_in(space, cells.view(), cells.range, {points, cells});
  };
  return with_space(cells.sorted, count, cells.range);
}

template <class Real>
NeighbourList list_neighbours(const CellList<Real>& cells, Band rows,
                              const std::vector<std::int64_t>& row_starts) {
  const auto list = [&](const auto& space) {
    return list_in(space, cells.view(), cells.range, cells.places.data(), rows, row_starts);
  };
  return with_space(cells.sorted, list, cells.range);
}

// The range starts small enough for the densest cluster, and grows for the rows that are left,
// until it holds so many points that a tree is quicker.
template <class Real>
NeighbourList find_nearest(const Sample& sample, const DevicePoints<Real>& points, int count,
                           Band rows) {
  constexpr double everything = std::numeric_limits<double>::infinity();
  constexpr double few_rows = 32;
  const std::int64_t row_count = rows.last - rows.first;
  const Found found(row_count * count);
  const Array<bool> is_done = allocate_zeros<bool>("kernos::pairs::is_done", row_count);
  CellList<Real> cells;
  // Cells in three of many dimensions exclude too little, and for a termwise metric nothing.
  double range = points.dimensions > most_tree_dimensions || points.metric.is_termwise()
                     ? everything
                     : guess_distance(sample, points.metric, count);
  sort_into_cells(sample, points, range, cells);
  for (int k = 0; k < 16 && range < everything && crowding_of(cells.view()) > 4.0 * count + 16; ++k)
    sort_into_cells(sample, points, range /= 3, cells);

  const auto search = [&](const auto& space) {
    return search_nearest(space, cells.view(), range, count, {rows, cells}, found, is_done);
  };
  for (auto before = static_cast<double>(row_count);;) {
    const double left = with_space(cells.sorted, search, range);
    if (left == 0 || range == everything) return found.list();
    range = left <= few_rows || range == 0 ? everything : range * (left == before ? 4 : 2);
    before = left;
    sort_into_cells(sample, points, range, cells);
    // As many candidates take about as long as it does to build the tree and to search it.
    const double tree_work = (on_gpu ? 2e4 : 200) * points.count() + 2000 * left;
    if (count_candidates(cells.view(), cells.places.data(), rows, is_done) > tree_work) break;
  }
  const KdTree<Real> tree(points);
  with_space(points, [&](const auto& space) {
    search_tree(space, tree.view(), points.pairs.column_base(), count, rows, found, is_done);
  });
  return found.list();
}

template NeighbourCounts count_neighbours(const CellList<float>&, Band);
template NeighbourCounts count_neighbours(const CellList<double>&, Band);
template NeighbourList list_neighbours(const CellList<float>&, Band,
                                       const std::vector<std::int64_t>&);
template NeighbourList list_neighbours(const CellList<double>&, Band,
                                       const std::vector<std::int64_t>&);
template NeighbourList find_nearest(const Sample&, const DevicePoints<float>&, int, Band);
template NeighbourList find_nearest(const Sample&, const DevicePoints<double>&, int, Band);

}  // namespace kernos::pairs
