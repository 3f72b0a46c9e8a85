// Steps a run of cells on a CPU, a cache line of each array at a time. What does not lie in a full
// line, at the ends of a row, passes through a buffer, so that those cells collide as a vector too.
#pragma once

#include <cstring>

#include "kernos/lbm/steps/cpu_rule.hpp"

namespace kernos::lbm {

// Up to `Most` values, as two pieces of a fixed size that may overlap.
template <int Most, class Value>
KERNOS_INLINE void copy_few(const Value* from, Value* to, int count) {
  constexpr int piece = Most / 2;
  if (count >= piece) {
    std::memcpy(to, from, piece * sizeof(Value));
    std::memcpy(to + count - piece, from + count - piece, piece * sizeof(Value));
  } else if constexpr (piece > 1) {
    copy_few<piece>(from, to, count);
  }
}

template <class Lattice, class Real, Width Known>
class VectorRun {
 public:
  using Rule = CpuRule<Lattice, Real>;

  VectorRun(const Populations<Lattice, Real>& populations, const Site& row, Phase phase)
      : populations_(populations), row_(row), phase_(phase) {
    lines_.first_cell = row.cell;
    unroll<Lattice::size>(
        [&](auto i) { lines_.starts[i] = populations.template address<Known, i>(row, phase_); });
  }

  void step(int begin, int end, const Rule& rule) const {
    const int first = std::min(divide_up(starts_row(begin) ? 1 : begin, lanes) * lanes, end);
    const int last = first + std::max(end - first - (ends_row(end) ? 1 : 0), 0) / lanes * lanes;
    if (begin < first) lines_.fetch_ahead_of(begin);
    collide(lines_, first, last, rule, true);
    if (last < end) lines_.fetch_ahead_of(last);
    // The ends come last, when the lines that they wrap around to have arrived.
    if (last < end) step_with_buffer(last, end - last, rule);
    if (begin < first) step_with_buffer(begin, first - begin, rule);
  }

 private:
  using Value = Stored<Real, Known>;
  using Lines = SlotLines<Lattice, Value>;
  static constexpr int lanes = Lines::lanes;

  template <class Entry>
  struct alignas(cache_line_bytes) Buffer : std::array<std::array<Entry, lanes>, Lattice::size> {};

  // In the even phase the end cells' slots line up with the others.
  bool starts_row(int begin) const { return phase_ == Phase::odd && begin == 0; }
  bool ends_row(int end) const {
    return phase_ == Phase::odd && end == populations_.layout().axes[0].cells;
  }

  // Half precision is widened a line at a time, so that one loop collides both widths.
  KERNOS_FLATTEN static void collide(const Lines& lines, int begin, int end, const Rule& rule,
                                     bool fetches_ahead) {
    if constexpr (Known == Width::half) {
      Buffer<Real> wide;
      typename Rule::Lines widened;
      for (int i = 0; i < Lattice::size; ++i) widened.starts[i] = wide[i].data();
      for (int x = begin; x < end; x += lanes) {
        if (fetches_ahead) lines.fetch_ahead_of(x);
        for (int i = 0; i < Lattice::size; ++i) {
          const Value* const slots = lines.starts[i] + x;
          KERNOS_VECTORISE
          for (int k = 0; k < lanes; ++k) wide[i][k] = unpacked(slots[k]);
        }
        widened.first_cell = lines.first_cell + x;
        rule.apply(widened, 0, lanes, false);
        for (int i = 0; i < Lattice::size; ++i) {
          Value* const slots = lines.starts[i] + x;
          KERNOS_VECTORISE
          for (int k = 0; k < lanes; ++k) slots[k] = packed(wide[i][k]);
        }
      }
    } else {
      rule.apply(lines, begin, end, fetches_ahead);
    }
  }

  KERNOS_FLATTEN void step_with_buffer(int begin, int count, const Rule& rule) const {
    // A direction that leaves through the row's end has its slot elsewhere.
    std::array<Value*, Lattice::size> strays{};
    const Site first = populations_.site_in_row(row_, begin, true);
    const Site last = populations_.site_in_row(row_, begin + count - 1, true);
    unroll<Lattice::size>([&](auto i) {
      constexpr int sign = component<Lattice, i, 0>;
      if (sign < 0 ? starts_row(begin) : sign > 0 && ends_row(begin + count))
        strays[i] = populations_.template address<Known, i>(sign < 0 ? first : last, phase_);
    });
    Buffer<Value> buffer;
    if (count < lanes) buffer = {};
    Lines lines{{}, row_.cell + begin};
    const auto for_each_piece = [&](const auto& move) {
      for (int i = 0; i < Lattice::size; ++i) {
        Value* const slots = lines.starts[i] = lines_.starts[i] + begin;
        const int stray = strays[i] != nullptr ? 1 : 0;
        if (count == lanes && stray == 0) continue;
        const int low = Lattice::directions[i][0] < 0 ? stray : 0;
        lines.starts[i] = buffer[i].data();
        move(slots + low, buffer[i].data() + low, count - stray);
        if (stray == 1) move(strays[i], &buffer[i][low == 1 ? 0 : count - 1], 1);
      }
    };
    for_each_piece([](Value* slots, Value* held, int n) { copy_few<lanes>(slots, held, n); });
    collide(lines, 0, lanes, rule, false);
    for_each_piece([](Value* slots, Value* held, int n) { copy_few<lanes>(held, slots, n); });
  }

  const Populations<Lattice, Real>& populations_;
  Site row_;
  Phase phase_;
  Lines lines_;  // from x = 0, as if that were no end
};

}  // namespace kernos::lbm
