// The histogram of the pairs that a cell list offers.
#include "kernos/pairs/binning.hpp"
#include "kernos/pairs/kernels.hpp"

namespace kernos::pairs {
namespace {

// A team takes some of the sorted points, and a thread one of them at a time.
template <class Space>
struct Surroundings {
  static constexpr int run_length = on_gpu ? 2 : 16;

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

}  // namespace

template <class Real>
Counts count_near_pairs(const CellList<Real>& cells, const Bins& bins, Band pieces,
                        std::int64_t of) {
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

template Counts count_near_pairs(const CellList<float>&, const Bins&, Band, std::int64_t);
template Counts count_near_pairs(const CellList<double>&, const Bins&, Band, std::int64_t);

}  // namespace kernos::pairs
