// Friends of friends and DBSCAN, by union-find on the sorted points. In a dense clump nearly every
// pair is a link that changes nothing. So a first pass joins each point to a few friends, as in
// Afforest (Sutton and others, 2018). The second then needs just one friend in each run of points
// that are joined already, and none if it is joined to them too.
#include "kernos/device/scan.hpp"
#include "kernos/device/union_find.hpp"
#include "kernos/pairs/kernels.hpp"
#include "kernos/pairs/search.hpp"

namespace kernos::pairs {
namespace {

constexpr int no_core = -1;  // in place of a link
constexpr int none = std::numeric_limits<int>::max();

// A core point has enough points in range, itself among them. Each starts as a cluster of its own.
template <class Search>
void find_cores(const Search& search, int least, int* links) {
  for_each_index(
      "kernos::pairs::find_cores", search.cells.pairs.points, KOKKOS_LAMBDA(std::int64_t k) {
        const auto own = static_cast<int>(k);
        int count = 1;
        if (least > 1) {
          search.visit_until(
              own, false, [&] { return count >= least; },
              [&](int /*other*/, typename Search::Real /*measure*/) { ++count; });
        }
        links[own] = count >= least ? own : no_core;
      });
}

template <class Search>
KERNOS_INLINE bool are_friends(const Search& search, const int* links, int own, int other) {
  return search.is_near(own, other) && links[other] != no_core && search.are_partners(own, other);
}

// The first ones of a bucket are friends of most others there, and so hold them together.
template <class Search>
void join_first_friends(const Search& search, int* links) {
  constexpr int wanted = 3;
  constexpr int most_tries = 32;
  for_each_index(
      "kernos::pairs::join_first_friends", search.cells.pairs.points,
      KOKKOS_LAMBDA(std::int64_t k) {
        const auto own = static_cast<int>(k);
        const int first = search.cells.starts[search.cells.own_cells[own].bucket];
        if (links[own] == no_core) return;
        for (int other = first, found = 0;
             other < std::min(own, first + most_tries) && found < wanted; ++other) {
          if (!are_friends(search, links, own, other)) continue;
          unite(links, own, other);
          ++found;
        }
      });
}

void link_to_roots(int* links, int count) {
  for_each_index(
      "kernos::pairs::link_to_roots", count, KOKKOS_LAMBDA(std::int64_t k) {
        if (links[k] != no_core) link_to_root(links, k);
      });
}

// For each point, where its run of points with one root ends.
void find_run_ends(const int* links, const Array<int>& ends, int* scratch) {
  const auto count = static_cast<int>(ends.size());
  const auto is_last = KOKKOS_LAMBDA(std::int64_t k) {
    return k + 1 == count || links[k] != links[k + 1];
  };
  for_each_index(
      "kernos::pairs::mark_runs", count,
      KOKKOS_LAMBDA(std::int64_t k) { ends(k) = is_last(k) ? 1 : 0; });
  exclusive_scan(ends);
  for_each_index(
      "kernos::pairs::list_runs", count, KOKKOS_LAMBDA(std::int64_t k) {
        if (is_last(k)) scratch[ends(k)] = static_cast<int>(k) + 1;
      });
  for_each_index(
      "kernos::pairs::end_runs", count,
      KOKKOS_LAMBDA(std::int64_t k) { ends(k) = scratch[ends(k)]; });
}

template <class Search>
void join_all_friends(const Search& search, const int* run_ends, int* links) {
  // Between two looks at whether other threads have joined a long run meanwhile.
  constexpr int patience = 16;
  for_each_index(
      "kernos::pairs::join_all_friends", search.cells.pairs.points, KOKKOS_LAMBDA(std::int64_t k) {
        const auto own = static_cast<int>(k);
        if (links[own] == no_core) return;
        search.cells.visit_candidates(own, true, [&](int first, int last) {
          for (int other = first, misses = 0; other < last;) {
            bool is_settled = are_friends(search, links, own, other);
            if (is_settled) {
              unite(links, own, other);
            } else if (++misses % patience == 0) {
              is_settled = links[other] == no_core || root_of(links, own) == root_of(links, other);
            }
            other = is_settled ? run_ends[other] : other + 1;
          }
        });
      });
}

// Gives each root its cluster's label. Clusters are numbered by their first core points.
int label_roots(const int* links, const int* numbers, const Array<int>& labels,
                const Array<int>& scratch) {
  const auto count = static_cast<int>(labels.size());
  fill(labels, none);
  fill(scratch, 0);
  for_each_index(
      "kernos::pairs::find_first_cores", count, KOKKOS_LAMBDA(std::int64_t k) {
        if (links[k] != no_core && numbers[k] < labels(links[k]))
          Kokkos::atomic_fetch_min(&labels(links[k]), numbers[k]);
      });
  for_each_index(
      "kernos::pairs::mark_first_cores", count, KOKKOS_LAMBDA(std::int64_t k) {
        if (labels(k) != none) scratch(labels(k)) = 1;
      });
  const int clusters = exclusive_scan(scratch);
  for_each_index(
      "kernos::pairs::label_roots", count, KOKKOS_LAMBDA(std::int64_t k) {
        if (labels(k) != none) labels(k) = scratch(labels(k));
      });
  return clusters;
}

// A point that is no core goes to the first cluster that reaches it, as in scikit-learn.
template <class Search>
void label_points(const Search& search, const int* links, const int* of_roots,
                  std::int64_t* labels) {
  for_each_index(
      "kernos::pairs::label_points", search.cells.pairs.points, KOKKOS_LAMBDA(std::int64_t k) {
        const auto own = static_cast<int>(k);
        int label = links[own] != no_core ? of_roots[links[own]] : none;
        if (label == none) {
          search.visit(own, false, [&](int other, typename Search::Real /*measure*/) {
            if (links[other] != no_core) label = std::min(label, of_roots[links[other]]);
          });
        }
        labels[search.cells.numbers[own]] = label == none ? -1 : label;
      });
}

}  // namespace

template <class Real>
std::int64_t label_clusters(const CellList<Real>& cells, bool counts_images, int least_points,
                            std::int64_t* labels) {
  const int count = cells.sorted.count();
  const Array<int> memory = allocate<int>("kernos::pairs::cluster_links", 3 * std::int64_t{count});
  int* const links = memory.data();
  const Array<int> of_places(links + count, count);
  const Array<int> scratch(links + 2 * std::int64_t{count}, count);
  with_search(cells, counts_images,
              [&](const auto& search) { find_cores(search, least_points, links); });
  return with_search(cells, [&](const auto& search) {
    join_first_friends(search, links);
    link_to_roots(links, count);
    find_run_ends(links, of_places, scratch.data());
    join_all_friends(search, of_places.data(), links);
    link_to_roots(links, count);
    const int clusters = label_roots(links, cells.numbers.data(), of_places, scratch);
    label_points(search, links, of_places.data(), labels);
    wait_for_device();
    return clusters;
  });
}

template std::int64_t label_clusters(const CellList<float>&, bool, int, std::int64_t*);
template std::int64_t label_clusters(const CellList<double>&, bool, int, std::int64_t*);

}  // namespace kernos::pairs
