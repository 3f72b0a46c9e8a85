// The histogram that can do everything: bins of any widths, weights, exclusions and every image.
// Only the pairs within its range are binned, since that costs more here than to measure them.
#include "kernos/pairs/binning.hpp"
#include "kernos/pairs/kernels.hpp"
#include "kernos/pairs/search.hpp"

namespace kernos::pairs {
namespace {

// A positive number's leading bits are nearly its logarithm. A table of them gives a measure's
// slot, whatever the edges. Where an edge falls within an entry, that has the complement of its
// first slot.
template <class Real>
struct SlotFinder {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;
  static constexpr int entries = 4096;

  const Real* thresholds;  // the measure at which each slot ends
  const int* table;
  int shift;
  Bits first;

  KERNOS_INLINE int slot_of(Real measure) const {
    Bits bits = 0;
    memcpy(&bits, &measure, sizeof(bits));
    const int entry = table[std::max<Bits>((bits >> shift) - first, 0)];
    if (entry >= 0) [[likely]]
      return entry;
    int slot = ~entry;
    while (measure >= thresholds[slot]) ++slot;
    return slot;
  }
};

template <class Real>
class SlotTable {
 public:
  // For the measures below the last of them.
  explicit SlotTable(const std::vector<Real>& thresholds) {
    using Bits = typename SlotFinder<Real>::Bits;
    const auto bits_of = [](Real measure) { return std::bit_cast<Bits>(measure); };
    const Bits low = bits_of(thresholds[thresholds[0] > 0 ? 0 : 1]);
    int shift = 0;
    while ((bits_of(thresholds.back()) - low) >> shift > SlotFinder<Real>::entries - 3) ++shift;
    const Bits first = std::max<Bits>((low >> shift) - 1, 0);
    std::vector<int> table{0};
    for (Bits entry = first + 1; entry <= bits_of(thresholds.back()) >> shift; ++entry) {
      const auto measure = std::bit_cast<Real>(entry << shift);
      int slot = table.back();
      while (slot + 1 < std::ssize(thresholds) && measure >= thresholds[slot]) ++slot;
      table.push_back(slot);
    }
    for (std::size_t k = 0; k < table.size(); ++k) {
      if (k + 1 == table.size() || table[k + 1] != table[k]) table[k] = ~table[k];
    }
    thresholds_ = to_device("kernos::pairs::thresholds", thresholds);
    table_ = to_device("kernos::pairs::slot_table", table);
    finder = {thresholds_.data(), table_.data(), shift, first};
  }

  SlotFinder<Real> finder{};

 private:
  Array<Real> thresholds_;
  Array<int> table_;
};

// A team takes some of the sorted points, and sums in its scratch memory if the bins fit there.
// With several copies of each counter, one addition seldom has to wait for another.
template <class Search>
struct WeighingTeam {
  using Real = typename Search::Real;
  struct Entry {
    int place;
    double product;
  };

  Search search;
  SlotFinder<Real> finder;
  const std::uint8_t* species;  // these two are in the sorted order, or null
  const double* weights;
  const int* starts;  // of the histogram of each pair of species
  int species_count, size;
  int copies;  // a power of two; 0 without scratch
  int begin, end, per_team;
  bool once;  // each pair comes up for one of its points; else for that of the first set
  Total* counts;
  double* sums;

  KERNOS_SHARED void operator()(const Team& team) const {
    const int counters = size * copies;
    auto* const own_sums = take_scratch<double>(team, weights != nullptr ? counters : 0);
    auto* const own_counts = take_scratch<unsigned>(team, counters);
    for (int k = team.team_rank(); k < counters; k += team_size) {
      own_counts[k] = 0;
      if (weights != nullptr) own_sums[k] = 0;
    }
    team.team_barrier();
    const int first = begin + block_of(team) * per_team;
    for (int own = first + team.team_rank(); own < std::min(first + per_team, end);
         own += team_size)
      add_point(own, team.team_rank(), own_counts, own_sums);
    team.team_barrier();
    for (int k = team.team_rank(); k < size && copies > 0; k += team_size) {
      Total count = 0;
      double sum = 0;
      for (int copy = k * copies; copy < (k + 1) * copies; ++copy) {
        count += own_counts[copy];
        if (weights != nullptr) sum += own_sums[copy];
      }
      if (count != 0) add_to_totals(k, count, sum);
    }
  }

  // A CPU thread has a run of teams. Dealt out like this, it gets its share of every cluster.
  KERNOS_INLINE static int block_of(const Team& team) {
    if (on_gpu) return team.league_rank();
    constexpr std::int64_t prime = 2147483647;
    return static_cast<int>(team.league_rank() * prime % team.league_size());
  }

  KERNOS_INLINE void add_to_totals(int place, Total count, double sum) const {
    Kokkos::atomic_add(&counts[place], count);
    if (weights != nullptr) Kokkos::atomic_add(&sums[place], sum);
  }

  template <class Value>
  KERNOS_INLINE static void add_in_team(Value& total, Value value) {
    if constexpr (on_gpu) {
      Kokkos::atomic_add(&total, value);
    } else {
      total += value;
    }
  }

  KERNOS_INLINE void add_point(int own, int thread, unsigned* own_counts, double* own_sums) const {
    // No store can alias a local copy, so its members stay in registers.
    const WeighingTeam in = *this;
    if (!once && search.cells.numbers[own] >= search.cells.pairs.rows) return;
    const double weight = weights != nullptr ? weights[own] : 1;
    const int* const own_starts =
        species != nullptr ? starts + species[own] * species_count : nullptr;
    const auto entry_of = [&](int other, Real measure) {
      const int start = own_starts != nullptr ? own_starts[in.species[other]] : 0;
      return Entry{in.finder.slot_of(measure) + start,
                   in.weights != nullptr ? weight * in.weights[other] : 1};
    };
    const auto add = [&](const Entry& entry, int lane) {
      if (in.copies == 0) return in.add_to_totals(entry.place, 1, entry.product);
      const int copy = entry.place * in.copies + (lane & (in.copies - 1));
      add_in_team(own_counts[copy], 1U);
      if (in.weights != nullptr) add_in_team(own_sums[copy], entry.product);
    };
    if constexpr (Search::sifts) {
      // A processor may hold each load back until it knows where the stores before it go, so the
      // slots of several pairs are found before any is added to.
      constexpr int group = 4;
      search.sift_until(
          own, once, [] { return false; },
          [&](int first, const Sieve<Real>& sieve, int count) {
            const auto entry_at = [&](int k) {
              return entry_of(first + sieve.places[k], sieve.values[sieve.places[k]]);
            };
            std::array<Entry, Sieve<Real>::length>
                entries;  // NOLINT(*-member-init): written before read
            for (int k = 0; k < count; ++k) entries[k] = entry_at(k);
            int k = 0;
            for (; k + group <= count; k += group) {
              std::array<Entry, group> some{entries[k], entries[k + 1], entries[k + 2],
                                            entries[k + 3]};
              unroll<group>([&](auto lane) { add(some[lane], lane); });
            }
            for (; k < count; ++k) add(entries[k], k);
          });
    } else {
      search.visit(own, once,
                   [&](int other, Real measure) { add(entry_of(other, measure), thread); });
    }
  }
};

template <class Real>
Array<double> sorted_weights(const CellList<Real>& cells) {
  const double* const given = cells.sorted.weights;
  if (given == nullptr) return {};
  const int* const numbers = cells.numbers.data();
  Array<double> sorted = allocate<double>("kernos::pairs::sorted_weights", cells.sorted.count());
  for_each_index(
      "kernos::pairs::sort_weights", cells.sorted.count(),
      KOKKOS_LAMBDA(std::int64_t k) { sorted(k) = given[numbers[k]]; });
  return sorted;
}

// As many as cannot count 2^32 pairs, or 0.
template <class Real>
int points_per_team(const CellList<Real>& cells, bool counts_images) {
  const double images = counts_images ? cells.sorted.lattice.images_within(cells.range) : 1;
  const double partners = (cells.sorted.count() + 1) * images;
  return static_cast<int>(std::min<double>(on_gpu ? team_size : 64, 0x1p32 / partners));
}

}  // namespace

template <class Real>
WeightedCounts weigh_near_pairs(const CellList<Real>& cells, const Shells& shells, Band pieces,
                                std::int64_t of) {
  constexpr int most_scratch_bytes = 30720;
  const Bins layout{static_cast<int>(shells.edges.size()) - 1, 0, 1, shells.species};
  const Array<double> weights = sorted_weights(cells);
  const Array<Total> counts = allocate_zeros<Total>("kernos::pairs::counts", layout.size());
  const Array<double> sums =
      allocate_zeros<double>("kernos::pairs::weights", weights.size() > 0 ? layout.size() : 0);
  std::vector<int> first_slots;
  for (int k = 0; shells.species > 1 && k < shells.species * shells.species; ++k)
    first_slots.push_back(Bins::histogram_of(k / shells.species, k % shells.species) *
                          layout.slots());
  const Array<int> starts = to_device("kernos::pairs::first_slots", first_slots);
  const int safe_points = points_per_team(cells, shells.counts_images);
  const int bytes = layout.size() * (weights.size() > 0 ? 12 : 4);
  int copies = safe_points == 0 ? 0 : (on_gpu ? 32 : 4);
  while (std::int64_t{copies} * bytes > most_scratch_bytes) copies /= 2;
  const int begin = cells.start_of(pieces.first, of);
  const int end = cells.start_of(pieces.last, of);
  const int per_team = std::max(safe_points, 1);

  with_search(cells, shells.counts_images, [&]<class Search>(Search search) {
    std::vector<Real> thresholds(shells.edges.size());
    std::ranges::transform(shells.edges, thresholds.begin(), [&](double edge) {
      return search.threshold(static_cast<Real>(edge), false);
    });
    search.limit = std::nextafter(thresholds.back(), Real{0});
    const SlotTable<Real> table(thresholds);
    const WeighingTeam<Search> team{search,
                                    table.finder,
                                    shells.species > 1 ? cells.sorted.species.data() : nullptr,
                                    data_of(weights),
                                    starts.data(),
                                    shells.species,
                                    layout.size(),
                                    copies,
                                    begin,
                                    end,
                                    per_team,
                                    cells.sorted.pairs.slope == 1 || !shells.starts_from_first_set,
                                    counts.data(),
                                    sums.data()};
    for_each_team<team_size>("kernos::pairs::weighted_histogram", divide_up(end - begin, per_team),
                             copies * bytes + 16, team);
    wait_for_device();
  });
  const std::vector<Total> found = to_host(counts);
  return {{found.begin(), found.end()}, to_host(sums)};
}

template WeightedCounts weigh_near_pairs(const CellList<float>&, const Shells&, Band, std::int64_t);
template WeightedCounts weigh_near_pairs(const CellList<double>&, const Shells&, Band,
                                         std::int64_t);

}  // namespace kernos::pairs
