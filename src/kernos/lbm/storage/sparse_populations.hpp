// The populations of the fluid cells alone, in the same AA pattern. A link into a body uses the
// cell's even slot in both phases, which bounces it back. The cell interpolates as it loads, by the
// same arithmetic as the dense layout, so both give the same bits.
#pragma once

#include "kernos/lbm/storage/populations.hpp"
#include "kernos/lbm/storage/sparse_tables.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
struct SparsePopulations {
  using Values = Distribution<Lattice, Real>;

  Slots<Lattice, Real> slots;
  FluidIndex index{};
  const std::uint32_t* odd_slots = nullptr;
  std::int64_t count = 0;
  std::int64_t stride = 0;
  const CellLinks* cell_links = nullptr;
  const float* fractions = nullptr;
  const double* wall_momentum = nullptr;
  // For each link, what the cell last sent the other way. NaN when the slot holds what returns,
  // as at the start.
  Real* sent_behind = nullptr;

  struct Cell {
    CellLinks links;
    std::array<std::uint32_t, Lattice::size> slots;
  };

  KERNOS_INLINE bool is_used() const { return index.words != nullptr; }

  KERNOS_INLINE CellLinks links_of(std::uint32_t number) const {
    return cell_links == nullptr ? CellLinks{} : read_only(cell_links[number]);
  }

  KERNOS_INLINE std::uint32_t slot_of(std::uint32_t number, int direction, Phase phase) const {
    if (direction == 0) return number;
    if (phase == Phase::odd) return read_only(odd_slots[(direction - 1) * stride + number]);
    return number + (direction % 2 == 1 ? static_cast<std::uint32_t>(stride) : 0);
  }

  KERNOS_INLINE Cell cell(std::uint32_t number, Phase phase) const {
    Cell own{links_of(number), {}};
    unroll<Lattice::size>([&](auto i) { own.slots[i] = slot_of(number, i, phase); });
    return own;
  }

  // Each lane of a GPU's warp fetches one line of the tables, for cells that start a little later.
  KERNOS_INLINE void prefetch_tables(int number, Phase phase) const {
    const std::int64_t later = std::int64_t{number} + 16'384;
    const int lane = number % 32;
    if (later >= count) return;
    if (phase == Phase::odd && lane < Lattice::size - 1)
      prefetch_for_others(odd_slots + lane * stride + later);
    if (cell_links != nullptr && lane % 16 == 3) prefetch_for_others(cell_links + later);
  }

  KERNOS_INLINE Real returning(std::int64_t link, Real bounced, Real from_behind) const {
    const Real twice = 2 * static_cast<Real>(read_only(fractions[link]));
    const Real sent = sent_behind[link];
    const Real wall = wall_momentum == nullptr ? 0 : static_cast<Real>(wall_momentum[link]);
    return std::isnan(sent)
               ? bounced
               : interpolated_bounce_back(twice, bounced, twice < 1 ? from_behind : sent, wall);
  }

  KERNOS_INLINE Values load(const Cell& own) const {
    Values f{};
    unroll<Lattice::size>(
        [&](auto i) { f[opposite(i)] = slots.template get<Width::full>(i, own.slots[i]); });
    if (own.links.directions << 1U == 0) return f;
    prefetch(fractions + own.links.first);
    prefetch(sent_behind + own.links.first);
    unroll<Lattice::size - 1>([&](auto moving) {
      constexpr int i = moving + 1;
      if (own.links.has(i)) f[opposite(i)] = returning(own.links.number(i), f[opposite(i)], f[i]);
    });
    return f;
  }

  KERNOS_INLINE void store(const Cell& own, const Values& f) const {
    unroll<Lattice::size>([&](auto i) {
      slots.template set<Width::full>(i, own.slots[i], f[i]);
      if (i > 0 && own.links.has(i)) sent_behind[own.links.number(i)] = f[opposite(i)];
    });
  }

  // Sets what the cell will load in that phase.
  KERNOS_INLINE void assign(std::uint32_t number, const Values& f,
                            Phase phase = Phase::even) const {
    const Cell own = cell(number, phase);
    store(own, reversed(f));
    for (int k = 0; k < count_bits(own.links.directions << 1U); ++k)
      sent_behind[own.links.first + k] = std::numeric_limits<Real>::quiet_NaN();
  }

  // What went along a link into a body, and what comes back.
  KERNOS_INLINE std::array<Real, 2> round_trip(const Link& link, Phase phase) const {
    const std::uint32_t number = index.number(link.fluid);
    const auto in_slot = [&](int i) {
      return slots.template get<Width::full>(i, slot_of(number, i, phase));
    };
    const Real bounced = in_slot(link.direction);
    const CellLinks links = links_of(number);
    if (link.via_mirror || !links.has(link.direction)) return {bounced, bounced};
    return {bounced,
            returning(links.number(link.direction), bounced, in_slot(opposite(link.direction)))};
  }
};

}  // namespace kernos::lbm
