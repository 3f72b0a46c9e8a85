// Steps a run of cells on a CPU, a cache line of each array at a time. What does not lie in a full
// line, at the ends of a row, passes through a buffer, so that those cells collide as a vector too.
#pragma once

#include <cstring>

#include "kernos/device/loops.hpp"
#include "kernos/lbm/storage/populations.hpp"

namespace kernos::lbm {

// For each direction, the slots of consecutive cells.
template <class Lattice, class Value>
struct SlotLines {
  static constexpr int lanes = values_per_line<Value>;
  std::array<Value*, Lattice::size> starts{};

  // A processor follows too few streams by itself.
  KERNOS_INLINE void fetch_ahead_of(std::int64_t x) const {
    unroll<Lattice::size>([&](auto i) { prefetch(starts[i] + x + 4 * lanes); });
  }

  template <class Rule>
  KERNOS_FLATTEN void collide(int begin, int end, const Rule& rule, bool fetches_ahead) const {
    const auto fluid = rule.fluid;
    const auto collision = rule.collision;
    for (std::int64_t x = begin; x < end; x += lanes) {
      if (fetches_ahead) fetch_ahead_of(x);
      KERNOS_VECTORISE
      for (int k = 0; k < lanes; ++k) {
        typename decltype(fluid)::Values f{};
        unroll<Lattice::size>([&](auto i) { f[opposite(i)] = unpacked(starts[i][x + k]); });
        const auto collided = collision(f, fluid.moments(f));
        unroll<Lattice::size>([&](auto i) { starts[i][x + k] = packed<Value>(collided[i]); });
      }
    }
  }
};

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

template <class Lattice, class Real, Width Known, Phase ThisPhase>
class VectorRun {
 public:
  VectorRun(const Populations<Lattice, Real>& populations, const Site& row)
      : populations_(populations), row_(row) {
    unroll<Lattice::size>(
        [&](auto i) { lines_.starts[i] = populations.template address<Known, i>(row, ThisPhase); });
  }

  template <class Rule>
  void step(int begin, int end, const Rule& rule) const {
    const int first = std::min(divide_up(starts_row(begin) ? 1 : begin, lanes) * lanes, end);
    const int last = first + std::max(end - first - (ends_row(end) ? 1 : 0), 0) / lanes * lanes;
    if (begin < first) lines_.fetch_ahead_of(begin);
    lines_.collide(first, last, rule, true);
    if (last < end) lines_.fetch_ahead_of(last);
    // The ends come last, when the lines that they wrap around to have arrived.
    for (const auto& [from, count] : {std::pair{last, end - last}, {begin, first - begin}}) {
      if (count == lanes) {
        step_with_buffer<true>(from, count, rule);
      } else if (count > 0) {
        step_with_buffer<false>(from, count, rule);
      }
    }
  }

 private:
  using Value = Stored<Real, Known>;
  using Lines = SlotLines<Lattice, Value>;
  static constexpr int lanes = Lines::lanes;

  // In the even phase the end cells' slots line up with the others.
  static bool starts_row(int begin) { return ThisPhase == Phase::odd && begin == 0; }
  bool ends_row(int end) const {
    return ThisPhase == Phase::odd && end == populations_.layout().axes[0].cells;
  }

  template <bool IsFull, class Rule>
  KERNOS_FLATTEN void step_with_buffer(int begin, int cells, const Rule& rule) const {
    const int count = IsFull ? lanes : cells;
    alignas(cache_line_bytes) std::array<std::array<Value, lanes>, Lattice::size> buffer;
    if (!IsFull) buffer = {};
    Lines lines;
    const auto for_each_piece = [&](const auto& move) {
      unroll<Lattice::size>([&](auto i) {
        const int low = component<Lattice, i, 0> < 0 && starts_row(begin) ? 1 : 0;
        const int high = component<Lattice, i, 0> > 0 && ends_row(begin + count) ? 1 : 0;
        lines.starts[i] = lines_.starts[i] + begin;
        if (IsFull && low + high == 0) return;
        move(lines.starts[i] + low, buffer[i].data() + low, count - low - high);
        lines.starts[i] = buffer[i].data();
        if (low + high == 0) return;
        const int lane = high * (count - 1);
        const Site end = populations_.site_in_row(row_, begin + lane, true);
        move(populations_.template address<Known, i>(end, ThisPhase), &buffer[i][lane], 1);
      });
    };
    for_each_piece([](Value* slots, Value* held, int n) { copy_few<lanes>(slots, held, n); });
    lines.collide(0, lanes, rule, false);
    for_each_piece([](Value* slots, Value* held, int n) { copy_few<lanes>(held, slots, n); });
  }

  const Populations<Lattice, Real>& populations_;
  Site row_;
  Lines lines_;  // from x = 0, as if that were no end
};

}  // namespace kernos::lbm
