// Counts distances into bins. Each team counts in 32 bits in its scratch memory, and then adds to
// the 64-bit totals.
#pragma once

#include "kernos/device/teams.hpp"
#include "kernos/pairs/device_points.hpp"
#include "kernos/pairs/solver.hpp"

namespace kernos::pairs {

using Total = unsigned long long;  // NOLINT(*-runtime-int): the type that GPUs add atomically

inline constexpr int team_size = on_gpu ? 128 : 1;
inline constexpr int most_copied_slots = 256;

// Bins in a unit of length. In single precision a hair more, so that a distance on an edge falls
// into the bin above.
template <class Real>
Real scale_of(const Bins& bins) {
  return static_cast<Real>(bins.count / (bins.high - bins.low) *
                           (sizeof(Real) == 4 ? 1 + 0x1p-23 : 1));
}

// A plain binner has one histogram, which fits in scratch. With a copy of it for each of a GPU's
// lanes, no two lanes meet in a bank of that memory; its bins must then start at 0, and be few.
template <class Real, bool IsPlain, int Copies>
struct Binner {
  static constexpr int copies = Copies;
  Bins bins;
  Real low;
  Real scale;
  double step;
  const std::uint8_t* species;  // null without
  Total* totals;
  unsigned* scratch = nullptr;  // null if it would be too large

  // Past the last bin only in single precision.
  KERNOS_INLINE int slot_of(Real distance) const {
    if constexpr (Copies > 1) {
      return whole_part_of_product<most_copied_slots>(distance, scale);
    } else if constexpr (std::is_same_v<Real, float>) {
      return whole_part(multiply_add(distance - low, scale, 1.0F), bins.slots());
    } else {
      // The nearest edge itself decides.
      const double edge = nearest_whole(distance - low, scale);
      const double slot = edge + (distance >= edge * step + low ? 1 : 0);
      const double from_zero = slot > 0 ? slot : 0;
      const double last = bins.count;
      return static_cast<int>(from_zero < last ? from_zero : last);
    }
  }

  // Of a point with a run that begins at `first`, where counts(k) holds.
  template <std::size_t Count, class Counted>
  KERNOS_INLINE void add(const std::array<Real, Count>& distances, int own, int first,
                         const Counted& counts) const {
    const auto place_of = [&](int k, int slot) {
      if (IsPlain || species == nullptr) return slot;
      return slot + Bins::histogram_of(species[own], (species + first)[k]) * bins.slots();
    };
    const auto is_inside = [&](int k, int slot) {
      const bool is_below =
          sizeof(Real) == 4 ? slot < bins.slots() : distances[k] < static_cast<Real>(bins.high);
      return counts(k) && is_below;
    };
    if (!IsPlain && scratch == nullptr) {
      for (int k = 0; k < int{Count}; ++k) {
        const int slot = slot_of(distances[k]);
        if (is_inside(k, slot)) Kokkos::atomic_add(&totals[place_of(k, slot)], Total{1});
      }
    } else if constexpr (on_gpu) {
      unroll<Count>([&](auto k) {
        const int slot = slot_of(distances[k]);
        // Slots past the last take what lies beyond, for nothing.
        if (Copies > 1 ? counts(k) : is_inside(k, slot))
          Kokkos::atomic_add(&scratch[place_of(k, slot) * Copies], 1U);
      });
    } else {
      // What is left out is counted too, each lane apart, which is faster than a branch.
      const int size = IsPlain ? bins.slots() : bins.size();
      std::array<int, Count> places;  // NOLINT(*-member-init): written before read
      for (int k = 0; k < int{Count}; ++k) places[k] = slot_of(distances[k]);
      for (int k = 0; k < int{Count}; ++k) {
        const int place = place_of(k, places[k]);
        places[k] = is_inside(k, places[k]) ? place : size + k;
      }
      for (const int place : places) ++scratch[place];
    }
  }
};

template <class Binner, class Work>
struct BinningTeam {
  Binner binner;
  Work work;
  int counters;  // in scratch, for each copy

  constexpr int scratch_size() const {
    return Binner::copies > 1 ? (most_copied_slots + 1) * Binner::copies : counters + longest_run;
  }

  KERNOS_INLINE void operator()(const Team& team) const {
    if (work.is_empty(team.league_rank())) return;
    constexpr int copies = Binner::copies;
    Binner own = binner;
    auto* const scratch = take_scratch<unsigned>(team, scratch_size());
    own.scratch = counters > 0 ? scratch : nullptr;
    if constexpr (copies > 1) {
      // In bytes and opaque, or each count's address takes a further instruction.
      const int lane = opaque(team.team_rank() % copies * int{sizeof(unsigned)});
      own.scratch = reinterpret_cast<unsigned*>(reinterpret_cast<char*>(scratch) + lane);
    }
    for (int k = team.team_rank(); k < counters * copies; k += team_size) scratch[k] = 0;
    team.team_barrier();
    work(team.league_rank(), team.team_rank(), own);
    team.team_barrier();
    for (int k = team.team_rank(); k < counters; k += team_size) {
      Total sum = 0;
      for (int copy = 0; copy < copies; ++copy) sum += scratch[k * copies + (copy + k) % copies];
      if (sum != 0) Kokkos::atomic_add(&binner.totals[k], sum);
    }
  }
};

// Calls work(team, thread, binner) unless work.is_empty(team). No team may count 2^32 pairs.
// Work::is_long says that a team has enough to do to pay for clearing many counters.
template <class Real, class Work>
Counts count_in_teams(const std::string& label, const Bins& bins, const std::uint8_t* species,
                      std::int64_t teams, const Work& work) {
  constexpr int most_counters = 7680;
  const Array<Total> totals = allocate_zeros<Total>("kernos::pairs::counts", bins.size());
  const int counters = bins.size() <= most_counters ? bins.size() : 0;
  const auto launch = [&]<bool IsPlain, int Copies>() {
    const Binner<Real, IsPlain, Copies> binner{bins,
                                               static_cast<Real>(bins.low),
                                               scale_of<Real>(bins),
                                               (bins.high - bins.low) / bins.count,
                                               bins.species > 1 ? species : nullptr,
                                               totals.data()};
    const BinningTeam<Binner<Real, IsPlain, Copies>, Work> body{binner, work, counters};
    for_each_team<team_size>(label, teams, body.scratch_size() * int{sizeof(unsigned)}, body);
  };
  constexpr int lanes = on_gpu && sizeof(Real) == 4 && Work::is_long ? 32 : 1;
  if (bins.species > 1 || counters == 0) {
    launch.template operator()<false, 1>();
  } else if (counters <= most_copied_slots && bins.low == 0) {  // NOLINT(*-branch-clone): on CPUs
    launch.template operator()<true, lanes>();
  } else {
    launch.template operator()<true, 1>();
  }
  const std::vector<Total> counts = to_host(totals);
  return {counts.begin(), counts.end()};
}

}  // namespace kernos::pairs
