// A CPU's step of stored moments. A thread takes its tile a row at a time, in vector loops that
// pass their results on through buffers in its cache.
#pragma once

#include "kernos/lbm/moments/moment_step.hpp"

namespace kernos::lbm {

template <class Real>
class CpuMomentStep {
 public:
  static constexpr int width = 1024 / sizeof(Real);
  static constexpr int height = 16;

  static void run(const MomentStep<Real>& step, const Box& part) {
    static const std::string label = "kernos::lbm::moment_step";
    for_each_cpu_tile(label, part, width, height, [&](const Extents& begin, const Extents& end) {
      CpuMomentStep(step, begin[0], end[0]).march(begin[1], end[1], begin[2], end[2]);
    });
  }

 private:
  static constexpr int lanes = values_per_line<Real>;

  // The margin keeps the lines off each other's cache sets.
  template <int Count>
  struct alignas(cache_line_bytes) Lines {
    std::array<Real, (width + lanes) * Count + lanes> values;
    Real& operator()(int line, int x) { return values[lanes + line * (width + lanes) + x]; }
  };
  using Sent = Lines<D3Q27::size>;
  using Columns = Lines<15>;

  // NOLINTNEXTLINE(*-member-init): only the buffers' parts that are used get written
  CpuMomentStep(const MomentStep<Real>& step, int begin, int end)
      : step_(step), begin_(begin), count_(end - begin) {}

  void march(int first_row, int end_row, int first_plane, int end_plane) {
    for (int y = first_row; y < end_row; ++y) columns_[y - first_row] = {};
    for (int z = first_plane - 1; z <= end_plane; ++z) {
      for (int y = first_row - 1; y <= end_row; ++y) {
        const auto sent_by = [&](int row) -> Sent& { return sent_[(row + 3) % 3]; };
        fetch(y < end_row ? y + 1 : first_row - 1, y < end_row ? z : z + 1);
        expand(y, z, sent_by(y));
        if (y <= first_row) continue;
        sum(sent_by(y - 2), sent_by(y - 1), sent_by(y), columns_[y - 1 - first_row]);
        if (z > first_plane) complete(y - 1, z - 1);
      }
    }
  }

  Offset row_at(int y, int z) const {
    return step_.layout.first + step_.offset(1, y) + step_.offset(2, z);
  }

  // A processor follows too few streams by itself, and these are short.
  void fetch(int y, int z) const {
    if (!step_.exists(1, y) || !step_.exists(2, z)) return;
    for (int k = 0; k < stored_moment_count; ++k) {
      for (int x = 0; x < count_; x += lanes) prefetch(&step_.from(k, row_at(y, z) + begin_ + x));
    }
  }

  KERNOS_FLATTEN void expand(int y, int z, Sent& __restrict sent) const {
    if (!step_.exists(1, y) || !step_.exists(2, z)) return sent.values.fill(0);
    const Offset row = row_at(y, z);
    // No store can alias a local copy, so its members stay in registers.
    const MomentRule<Real> rule = step_.rule;
    const MomentArrays<Real> from = step_.from;
    const Offset first = row + begin_;
    const int count = whole_lanes();
    KERNOS_VECTORISE
    for (int x = 0; x < count; ++x) {
      const auto f = rule.populations_of(from.load(first + x));
      unroll<D3Q27::size>([&](auto i) { sent(i, x) = f[i]; });
    }
    // The cell beyond each end sends nine populations this way.
    unroll<2>([&](auto is_last) {
      const int x = is_last == 1 ? count_ : -1;
      const auto f = step_.exists(0, begin_ + x)
                         ? rule.populations_of(from.load(row + step_.offset(0, begin_ + x)))
                         : Distribution<D3Q27, Real>{};
      unroll<D3Q27::size>([&](auto i) {
        if constexpr (component<D3Q27, i, 0> == 1 - 2 * is_last) sent(i, x) = f[i];
      });
    });
  }

  KERNOS_FLATTEN void sum(Sent& below, Sent& beside, Sent& above, Columns& columns) {
    const int count = count_;
    KERNOS_VECTORISE
    for (int x = 0; x < count; ++x) {
      Column<Real> column{};
      const auto for_each_sum = [&](const auto& visit) {
        unroll<6>([&](auto k) { visit(column.lower[k], columns(k, x)); });
        unroll<6>([&](auto k) { visit(column.upper[k], columns(6 + k, x)); });
        unroll<3>([&](auto k) { visit(column.lower_rising[k], columns(12 + k, x)); });
      };
      for_each_sum([](Real& own, Real kept) { own = kept; });
      set_sums(x, column.take([&](auto i) {
        constexpr int rows = component<D3Q27, i, 1>;
        return (rows > 0 ? below : (rows < 0 ? above : beside))(i, x - component<D3Q27, i, 0>);
      }));
      for_each_sum([](Real own, Real& kept) { kept = own; });
    }
  }

  void complete(int y, int z) {
    const Offset first = row_at(y, z) + begin_;
    update_borders(first, 0, count_,
                   [&](RawMoments<Real>& sums, int /*x*/, const BorderSum<Real>& border) {
                     add_returned(sums, border.returned);
                   });
    for (const AbsorbingLayer<Real>& layer : std::span(step_.layers.data(), step_.layer_count)) {
      if (layer.holds(1, y) && layer.holds(2, z)) damp(layer, first, y, z);
    }
    collide(first);
    visit_marked(&CellMarks::solid, first, 0, count_,
                 [&](int x, const CellMarks& /*word*/) { step_.to.store(first + x, {}); });
  }

  KERNOS_FLATTEN void damp(const AbsorbingLayer<Real> layer, Offset first, int y, int z) {
    const MomentRule<Real> rule = step_.rule;
    const int shift = begin_;
    const int begin = std::max(layer.low[0] - shift, 0);
    const int end = std::min(layer.high[0] - shift, count_);
    KERNOS_VECTORISE
    for (int x = begin; x < end; ++x) {
      RawMoments<Real> sums = sums_at(x);
      const Damping<Real> change = rule.damp(sums, layer, {shift + x, y, z});
      set_sums(x, sums);
      unroll<4>([&](auto k) { changes_(k, x) = change[k]; });
    }
    update_borders(first, begin, end,
                   [&](RawMoments<Real>& sums, int x, const BorderSum<Real>& border) {
                     spare_given(sums, border.given,
                                 {changes_(0, x), changes_(1, x), changes_(2, x), changes_(3, x)});
                   });
    // A solid cell's means stay as they began.
    visit_marked(&CellMarks::solid, first, begin, end, [&](int x, const CellMarks& /*word*/) {
      for (Real* const means : layer.means) means[layer.offset({shift + x, y, z})] = 0;
    });
  }

  KERNOS_FLATTEN void collide(Offset first) {
    const MomentRule<Real> rule = step_.rule;
    const MomentArrays<Real> to = step_.to;
    const int count = count_;
    for_this_fluid(rule.fluid, [&] {
      KERNOS_VECTORISE
      for (int x = 0; x < count; ++x) to.store(first + x, rule.collide(sums_at(x)));
    });
  }

  // Calls visit(x, marks) for the cells of that kind in a part of the row.
  template <class Visit>
  void visit_marked(std::uint32_t CellMarks::*kind, Offset first, int begin, int end,
                    const Visit& visit) const {
    for (int x = begin; x < end && step_.borders.marks != nullptr;) {
      const CellMarks& word = step_.borders.marks[(first + x) / 32];
      const auto bit = static_cast<int>((first + x) % 32);
      const std::uint32_t ahead = word.*kind >> bit;
      x += ahead == 0 ? 32 - bit : std::countr_zero(ahead);
      if (ahead != 0 && x < end) visit(x++, word);
    }
  }

  template <class Update>
  void update_borders(Offset first, int begin, int end, const Update& update) {
    visit_marked(&CellMarks::border, first, begin, end, [&](int x, const CellMarks& word) {
      RawMoments<Real> sums = sums_at(x);
      update(sums, x, step_.borders.sums[step_.borders.number(word, first + x)]);
      set_sums(x, sums);
    });
  }

  // Reading past a row's end is safe, as the arrays are padded, and spares a loop for the rest.
  int whole_lanes() const { return divide_up(count_, lanes) * lanes; }

  RawMoments<Real> sums_at(int x) {
    RawMoments<Real> sums{};
    for_each_moment(sums, [&](auto k, Real& sum) { sum = sums_(k, x); });
    return sums;
  }

  void set_sums(int x, const RawMoments<Real>& sums) {
    for_each_moment(sums, [&](auto k, Real sum) { sums_(k, x) = sum; });
  }

  const MomentStep<Real>& step_;
  int begin_, count_;  // along x
  std::array<Sent, 3> sent_;
  Lines<raw_moment_count> sums_;
  Lines<4> changes_;
  std::array<Columns, height> columns_;
};

}  // namespace kernos::lbm
