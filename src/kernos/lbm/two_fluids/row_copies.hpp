// A CPU thread's copies of pieces of rows. Their arrays lie a constant apart, which spares the
// vector loops most of their addresses, and they have a cell more at each end.
#pragma once

#include "kernos/lbm/two_fluids/step.hpp"

namespace kernos::two_fluids {

// The fluids in some cells, as bits. Solid has neither.
enum Contents : std::uint8_t { has_light = 1, has_heavy = 2, has_both = 3 };

template <class Lattice, class Real, int Slots>
class RowCopies {
 public:
  static constexpr int lanes = values_per_line<float>;
  static constexpr int width = 1024 / sizeof(Real);
  static constexpr int pitch = lanes + width + lanes;

  RowCopies(const Places<Lattice>& places, const FlowStep<Lattice, Real>& step, int begin, int end)
      : places_(places), step_(step), begin_(begin), count_(end - begin) {}

  // Where a piece starts in the solver's arrays. It may lie just outside the rank's box.
  Offset row_at(int y, int z) const {
    return places_.layout.first + begin_ + offset(1, y) + offset(2, z);
  }

  // In the vector that starts there. A ghost counts as solid.
  bool has_fluid(Offset first) const {
    std::uint32_t any = 0;
    for (int lane = 0; lane < lanes; ++lane) any |= places_.open[first + lane];
    return any != 0;
  }

  // A step that reads the copies, each from its start.
  FlowStep<Lattice, Real> step() {
    return {
        step_.rule, {{values_.data(), pitch}}, step_.to, {{&values_[Cells::count * pitch], pitch}}};
  }
  static Offset start_of(int slot) { return Offset{slot} * slot_size + lanes; }

  // Of the vector that holds cell x.
  int contents(int slot, int x) const { return contents_[slot][(lanes + x) / lanes]; }

  // Solid is left out. What the slot held there is finite, which is enough for a closed link.
  KERNOS_FLATTEN void copy(int y, int z, int slot) {
    const FlowStep<Lattice, Real> source = step_, target = step();
    const auto copy_cell = [&](Offset place, int x) {
      target.from.arrays.store(start_of(slot) + x, source.from.arrays.load(place));
      target.contours.arrays.store(start_of(slot) + x, source.contours.arrays.load(place));
      const Real fraction = source.from.fraction(place);
      return (fraction == 1 ? 0 : has_light) | (fraction == 0 ? 0 : has_heavy);
    };
    const Offset row = row_at(y, z);
    const bool is_of_ghosts = is_ghost(1, y) || is_ghost(2, z);
    contents_[slot] = {};
    for (int x = 0; x < count_; x += lanes) {
      if (!is_of_ghosts && !has_fluid(row + x)) continue;
      int found = 0;
      KERNOS_VECTORISE
      for (int lane = 0; lane < lanes; ++lane) found |= copy_cell(row + x + lane, x + lane);
      contents_[slot][(lanes + x) / lanes] = found;
    }
    for (const int x : {-1, count_}) {
      const Offset place = row - begin_ + offset(0, begin_ + x);
      if (is_of_ghosts || is_ghost(0, begin_ + x) || places_.open[place] != 0)
        contents_[slot][(lanes + x) / lanes] |= copy_cell(place, x);
    }
  }

 private:
  using Cells = CellArrays<Lattice::dimensions, Real>;
  using Contours = ContourArrays<Lattice::dimensions, Real>;
  static constexpr int slot_size = (Cells::count + Contours::count) * pitch;

  Offset offset(int axis, int index) const {
    const Axis& along = places_.layout.axes[axis];
    const int inside = std::clamp(index, 0, along.cells - 1);
    return inside * along.stride + along.step(inside, index - inside);
  }

  bool is_ghost(int axis, int index) const {
    const Axis& along = places_.layout.axes[axis];
    return offset(axis, index) < 0 || offset(axis, index) >= along.cells * along.stride;
  }

  alignas(cache_line_bytes) std::array<Real, Slots * slot_size> values_{};
  const Places<Lattice>& places_;
  const FlowStep<Lattice, Real>& step_;
  int begin_, count_;  // along x
  std::array<std::array<int, pitch / lanes>, Slots> contents_{};
};

}  // namespace kernos::two_fluids
