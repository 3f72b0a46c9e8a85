// Equal bins for the pairs that a cell list offers. In single precision a GPU bins a candidate for
// less than it takes to pass it by. Anywhere else the weighted histogram's kernel is quicker.
#include "kernos/pairs/binning.hpp"
#include "kernos/pairs/kernels.hpp"

namespace kernos::pairs {
namespace {

// A team takes some of the sorted points, and a thread one of them at a time.
template <class Space>
struct Surroundings {
  static constexpr int run_length = 2;
  static constexpr bool is_long = false;
  Space space;
  CellView cells;
  int begin, end;
  int per_team;

  KERNOS_INLINE bool is_empty(int /*team*/) const { return false; }

  template <class Binner>
  KERNOS_INLINE void operator()(int team, int thread, const Binner& binner) const {
    const int first_own = begin + team * per_team;
    for (int own = first_own + thread; own < std::min(first_own + per_team, end);
         own += team_size) {
      const auto point = space.load(own);
      cells.visit_candidates(own, true, [&](int first, int last) {
        for (; first < last; first += run_length) {
          auto distances = space.template distances<run_length>(
              point, space.template load_run<run_length>(first));
          for (int k = 0; k < run_length && cells.pairs.slope == 0; ++k) {
            if (!cells.are_paired(cells.numbers[own], cells.numbers[first + k]))
              distances[k] = std::numeric_limits<typename Space::Real>::infinity();
          }
          binner.add(distances, own, first, [&](int k) { return first + k < last; });
        }
      });
    }
  }
};

// Where a Binner's slots begin, by bisection, so that the counts are those of all pairs.
template <class Real>
std::vector<double> binned_edges(const Bins& bins) {
  const Binner<float, true, 1> binner{
      bins, static_cast<float>(bins.low), scale_of<float>(bins), 0, nullptr, nullptr};
  std::vector<double> edges(bins.slots());
  for (int k = 0; k <= bins.count; ++k) {
    std::int32_t low = 0;
    for (auto high = std::bit_cast<std::int32_t>(HUGE_VALF); sizeof(Real) == 4 && low < high;) {
      const std::int32_t middle = low + (high - low) / 2;
      binner.slot_of(std::bit_cast<float>(middle)) > k ? high = middle : low = middle + 1;
    }
    edges[k] = sizeof(Real) == 4 ? static_cast<double>(std::bit_cast<float>(low)) : bins.edge(k);
  }
  return edges;
}

template <class Real>
Counts bin_candidates(const CellList<Real>& cells, const Bins& bins, Band pieces, std::int64_t of) {
  const int begin = cells.start_of(pieces.first, of);
  const int end = cells.start_of(pieces.last, of);
  const auto per_team = static_cast<int>(
      std::min(256U, std::numeric_limits<unsigned>::max() / std::max(cells.sorted.count(), 1)));
  const auto count = [&]<class Space>(const Space& space) {
    return count_in_teams<Real>("kernos::pairs::near_histogram", bins, cells.sorted.species.data(),
                                divide_up(end - begin, per_team),
                                Surroundings<Space>{space, cells.view(), begin, end, per_team});
  };
  return with_space(cells.sorted, count, bins.high);
}

}  // namespace

template <class Real>
Counts count_near_pairs(const CellList<Real>& cells, const Bins& bins, Band pieces,
                        std::int64_t of) {
  if constexpr (on_gpu && sizeof(Real) == 4) {
    return bin_candidates(cells, bins, pieces, of);
  } else {
    return weigh_near_pairs(cells, {binned_edges<Real>(bins), bins.species, false, false}, pieces,
                            of)
        .counts;
  }
}

template Counts count_near_pairs(const CellList<float>&, const Bins&, Band, std::int64_t);
template Counts count_near_pairs(const CellList<double>&, const Bins&, Band, std::int64_t);

}  // namespace kernos::pairs
