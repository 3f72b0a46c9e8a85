// A CellRule as a CPU's kernels call it: through a pointer, for one cell or a run of cache lines.
// The code that walks rows and serves faces is then compiled once, not for each collision.
#pragma once

#include <memory>

#include "kernos/device/loops.hpp"
#include "kernos/lbm/steps/cell_rule.hpp"

namespace kernos::lbm {

// For each direction, the slots of consecutive cells.
template <class Lattice, class Value>
struct SlotLines {
  static constexpr int lanes = values_per_line<Value>;
  std::array<Value*, Lattice::size> starts{};
  Offset first_cell = 0;

  // A processor follows too few streams by itself.
  KERNOS_INLINE void fetch_ahead_of(std::int64_t x) const {
    unroll<Lattice::size>([&](auto i) { prefetch(starts[i] + x + 4 * lanes); });
  }
};

template <class Lattice, class Real>
class CpuRule {
 public:
  using Values = Distribution<Lattice, Real>;
  using Lines = SlotLines<Lattice, Real>;

  template <class Rule>
  explicit CpuRule(const Rule& rule)
      : rule_(std::make_shared<const Rule>(rule)),
        on_cell_(apply_to_cell<Rule>),
        on_lines_(apply_to_lines<Rule>) {}

  Moments<Real> apply(Values& f, Offset cell) const { return on_cell_(rule_.get(), f, cell); }

  // To whole lines, in place.
  void apply(const Lines& lines, int begin, int end, bool fetches_ahead) const {
    on_lines_(rule_.get(), lines, begin, end, fetches_ahead);
  }

 private:
  template <class Rule>
  KERNOS_FLATTEN static Moments<Real> apply_to_cell(const void* rule, Values& f, Offset cell) {
    return static_cast<const Rule*>(rule)->apply(f, cell);
  }

  template <class Rule>
  KERNOS_FLATTEN static void apply_to_lines(const void* shared, const Lines& lines, int begin,
                                            int end, bool fetches_ahead) {
    // No store can alias a local copy, so its members stay in registers.
    const Rule rule = *static_cast<const Rule*>(shared);
    constexpr int lanes = Lines::lanes;
    const auto slots_of = [&](std::int64_t x) {
      return [&lines, x](int i) { return lines.starts[opposite(i)][x]; };
    };
    // The moments get a loop of their own. Each sum waits for the last, and a processor can fill
    // that time with the next cells' sums only if they follow soon.
    for (std::int64_t x = begin; x < end; x += 2 * lanes) {
      const int count = end - x > lanes ? 2 * lanes : lanes;
      alignas(cache_line_bytes) std::array<std::array<Real, 2 * lanes>, 3> u;
      alignas(cache_line_bytes) std::array<Real, 2 * lanes> excess, inertia;
      if (fetches_ahead) lines.fetch_ahead_of(x);
      KERNOS_VECTORISE
      for (int k = 0; k < count; ++k) {
        const Moments<Real> state = rule.moments(slots_of(x + k), lines.first_cell + x + k);
        excess[k] = state.excess_density;
        inertia[k] = state.inertia;
        unroll<3>([&](auto axis) { u[axis][k] = state.velocity[axis]; });
      }
      if (fetches_ahead && count > lanes) lines.fetch_ahead_of(x + lanes);
      rule.run([&] {
        KERNOS_VECTORISE
        for (int k = 0; k < count; ++k) {
          rule.collide(slots_of(x + k), {excess[k], inertia[k], {u[0][k], u[1][k], u[2][k]}},
                       lines.first_cell + x + k,
                       [&](int i, Real value) { lines.starts[i][x + k] = value; });
        }
      });
    }
  }

  std::shared_ptr<const void> rule_;
  Moments<Real> (*on_cell_)(const void*, Values&, Offset);
  void (*on_lines_)(const void*, const Lines&, int, int, bool);
};

}  // namespace kernos::lbm
