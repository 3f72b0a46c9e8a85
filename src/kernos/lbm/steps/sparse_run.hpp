// Steps fluid cells of the sparse layout on a CPU. A block of them is gathered into a buffer, where
// the walls' links are interpolated and the cells collide as vectors.
#pragma once

#include "kernos/lbm/steps/cpu_rule.hpp"
#include "kernos/lbm/storage/sparse_populations.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
class SparseRun {
 public:
  // NOLINTNEXTLINE(*-member-init): the lists are written before they are read
  SparseRun(const SparsePopulations<Lattice, Real>& populations, Phase phase)
      : populations_(populations), phase_(phase) {
    for (int i = 0; i < Lattice::size; ++i) lines_.starts[i] = &held_[i * pitch];
  }

  // By their numbers, but for those that are stepped apart.
  void step(std::int64_t begin, std::int64_t end, const CpuRule<Lattice, Real>& rule) {
    while (begin < end) {
      const int count =
          list_links(begin, static_cast<int>(std::min<std::int64_t>(block, end - begin)));
      if (count > 0) {
        lines_.first_cell = begin;
        for_each_slot(count, [](Real& held, Real slot) { held = slot; });
        interpolate();
        rule.apply(lines_, 0, count, false);
        for_each_slot(count, [](Real held, Real& slot) { slot = held; });
        for (int k = 0; k < link_count_; ++k)
          populations_.sent_behind[first_link_ + k] = held_[places_[k][1]];
      }
      begin += std::max(count, 1);
    }
  }

 private:
  static constexpr int block = 256 / sizeof(Real);
  static constexpr int pitch = block;
  static constexpr int most_links = block * (Lattice::size - 1);

  // Stops at the first cell that is apart, and returns how many came before it.
  int list_links(std::int64_t first, int most) {
    link_count_ = 0;
    if (populations_.cell_links == nullptr) return most;
    const CellLinks* const cells = populations_.cell_links + first;
    first_link_ = cells->first;
    int count = 0;
    int links = 0;
    for (; count < most && !cells[count].has(CellLinks::apart); ++count) {
      for (std::uint32_t bits = cells[count].directions; bits != 0; bits &= bits - 1) {
        const int i = std::countr_zero(bits);
        places_[links++] = {static_cast<std::uint16_t>(i * pitch + count),
                            static_cast<std::uint16_t>(opposite(i) * pitch + count)};
      }
    }
    link_count_ = links;
    return count;
  }

  template <class Move>
  KERNOS_FLATTEN void for_each_slot(int count, const Move& move) {
    const std::int64_t first = lines_.first_cell;
    for (int i = 0; i < Lattice::size; ++i) {
      Real* const held = lines_.starts[i];
      Real* const slots = populations_.slots.template address<Width::full>(i, 0);
      if (i == 0 || phase_ == Phase::even) {
        Real* const own =
            slots + populations_.slot_of(static_cast<std::uint32_t>(first), i, phase_);
        for (int k = 0; k < block; k += Lines::lanes) prefetch(own + block + k);
        KERNOS_VECTORISE
        for (int k = 0; k < count; ++k) move(held[k], own[k]);
      } else {
        const std::uint32_t* const listed =
            populations_.odd_slots + (i - 1) * populations_.stride + first;
        for (int k = 0; k < block; k += Lines::lanes) prefetch(listed + 2 * block + k);
        for (int k = 0; k < count; ++k) move(held[k], slots[listed[k]]);
      }
    }
  }

  KERNOS_FLATTEN void interpolate() {
    const SparsePopulations<Lattice, Real> local = populations_;
    const int count = link_count_;
    const std::int64_t first = first_link_;
    for (int k = 0; k < count; ++k) {
      bounced_[k] = held_[places_[k][0]];
      from_behind_[k] = held_[places_[k][1]];
    }
    KERNOS_VECTORISE
    for (int k = 0; k < count; ++k)
      bounced_[k] = local.returning(first + k, bounced_[k], from_behind_[k]);
    for (int k = 0; k < count; ++k) held_[places_[k][0]] = bounced_[k];
  }

  using Lines = SlotLines<Lattice, Real>;

  const SparsePopulations<Lattice, Real>& populations_;
  Phase phase_;
  Lines lines_;
  alignas(cache_line_bytes) std::array<Real, Lattice::size * pitch> held_{};
  // The block's links: their slots in the buffer, towards the wall and away from it.
  std::int64_t first_link_ = 0;
  int link_count_ = 0;
  std::array<std::array<std::uint16_t, 2>, most_links> places_;
  std::array<Real, most_links> bounced_, from_behind_;
};

}  // namespace kernos::lbm
