// A stage for the cells that touch no driven face and no other rank. Along each axis they need only
// five values in a line, and no branch.
#pragma once

#include "kernos/diffusion/advection/stage.hpp"

namespace kernos::diffusion {

// From a cell to those at -2, -1, 1 and 2 along an axis.
using LineSteps = std::array<std::int64_t, 4>;

KERNOS_INLINE LineSteps line_steps(const Axis& axis, int index) {
  const int last = axis.cells - 1;
  const int below = index > 0 ? index - 1 : (axis.low_face != 0 ? 0 : last);
  const int above = index < last ? index + 1 : (axis.high_face != 0 ? last : 0);
  return {axis.down(index) + axis.down(below), axis.down(index), axis.up(index),
          axis.up(index) + axis.up(above)};
}

// Which cells of its three lines lie in bodies: four bits for each axis, and then its own. The
// lowest bit is unused, because g++ cannot vectorise a test of it.
using BodyBits = std::uint16_t;
constexpr unsigned body_bit(int axis, int k) { return 2U << (4 * axis + k); }
inline constexpr unsigned own_body_bit = body_bit(3, 0);

template <class Real>
Array<BodyBits> find_body_bits(const ModelView<Real>& model, const Box& core) {
  Array<BodyBits> found =
      allocate_zeros<BodyBits>("kernos::diffusion::body_bits", model.layout.size);
  for_each_site(
      "kernos::diffusion::find_body_bits", model.layout, core, 0, KOKKOS_LAMBDA(const Site& site) {
        const auto bit = [&](std::int64_t step, unsigned if_body) {
          return model.medium.place(site.offset + step).label == 0 ? 0U : if_body;
        };
        unsigned bits = bit(0, own_body_bit);
        for (int axis = 0; axis < 3; ++axis) {
          const LineSteps steps = line_steps(model.layout.axes[axis], site.index[axis]);
          for (int k = 0; k < 4; ++k) bits |= bit(steps[k], body_bit(axis, k));
        }
        found(site.offset) = static_cast<BodyBits>(bits);
      });
  return found;
}

// What lies beside the fluid. In the first two the fluid is uniform, and so is its source.
enum class Solids { none, insulators, any };

// A GPU's thread takes a column of cells along z, which share their values and slopes.
template <class Real, Solids Kind>
struct CoreStage {
  // Timed on an H100.
  static constexpr int depth = on_gpu ? 4 : 1;
  static constexpr GpuTile tile{128, 32};
  using Line = std::array<Real, 5>;

  Stage<Real> stage;
  const BodyBits* body_bits;
  Real source;
  Extents low, high;  // of the core

  struct Row {
    int y, first;
    LineSteps along_y;
    LineSteps from_first, from_last;  // along z, from the ends of the column
    int interior_begin, interior_end;
  };

  // Where a cell finds its neighbours along x, and leaves its result.
  struct AlongX {
    const Real* values;
    const Real* rates;
    Real* target;
    std::int64_t offset;
    LineSteps steps;
  };

  // A GPU starts with x = 0 even if that is not in the core, so that its loads lie on cache lines.
  Box part() const {
    return {{on_gpu ? 0 : low[0], low[1], 0},
            {high[0], high[1], divide_up(high[2] - low[2], depth)}};
  }

  KERNOS_INLINE const Layout& layout() const { return stage.rule.model.layout; }

  KERNOS_INLINE Row row(int y, int column) const {
    return row_of(y, low[2] + column * depth, depth);
  }

  KERNOS_INLINE Row row_of(int y, int first, int count) const {
    const std::array<Axis, 3>& axes = layout().axes;
    return {y,
            first,
            line_steps(axes[1], y),
            line_steps(axes[2], first),
            line_steps(axes[2], first + count - 1),
            Kind == Solids::any ? 2 : 0,
            axes[0].cells - (Kind == Solids::any ? 2 : 0)};
  }

  template <class Where>
  KERNOS_INLINE void update(const Row& in, int x, Where /*where*/) const {
    if (on_gpu && x < low[0]) return;
    const LineSteps steps =
        Where::value ? LineSteps{-2, -1, 1, 2} : line_steps(layout().axes[0], x);
    const auto along_x = [&](int z) {
      return AlongX{stage.upwind.field, stage.upwind.rates.arrays[0], stage.target,
                    layout().offset(x, in.y, z), steps};
    };
    if (depth == 1 ||
        (in.first + depth <= high[2] && layout().axes[2].stride <= most_cells_per_axis / depth))
      return update_column<depth>(in, x, along_x(in.first));
    for (int z = in.first; z < std::min(in.first + depth, high[2]); ++z)
      update_column<1>(row_of(in.y, z, 1), x, along_x(z));
  }

  // A CPU copies a row with what lies beyond its ends, so that the end cells join the vectors. The
  // last vector overlaps the one before, so the results wait in a buffer too.
  void update_run(const Row& in, int begin, int end) const {
    constexpr int lanes = Kind == Solids::none ? values_per_line<Real> : values_per_line<BodyBits>;
    constexpr int most = 16 * lanes;
    const CoreStage local = *this;
    if (Kind == Solids::any) return update_cells(local, in, begin, end);
    if (end - begin < lanes) {
      for (int x = begin; x < end; ++x) update(in, x, Anywhere{});
      return;
    }
    // NOLINTNEXTLINE(*-member-init): written before read
    alignas(cache_line_bytes) std::array<Real, most + 3 * lanes> values, rates, results;
    for (int count = 0; begin < end; begin += count) {
      count = end - begin < most + lanes ? end - begin : most;
      const std::int64_t start = layout().offset(begin, in.y, in.first);
      const LineSteps before = line_steps(layout().axes[0], begin);
      const LineSteps beyond = line_steps(layout().axes[0], begin + count - 1);
      const Real* const field = stage.upwind.field + start;
      const Real* const own_rates = stage.upwind.rates.arrays[0] + start;
      std::copy_n(field, count, &values[2]);
      std::copy_n(own_rates, count, &rates[2]);
      rates[1] = own_rates[before[1]];
      for (int k = 0; k < 2; ++k) {
        values[k] = field[before[k]];
        values[count + 2 + k] = field[count - 1 + beyond[2 + k]];
      }
      for (int x = 0; x < count; x += lanes) {
        const int first = std::min(x, count - lanes);
        KERNOS_VECTORISE
        for (int k = 0; k < lanes; ++k) {
          local.template update_column<1>(
              in, begin + first + k,
              {&values[2], &rates[2], results.data(), first + k, {-2, -1, 1, 2}});
        }
      }
      std::copy_n(results.data(), count, stage.target + start);
    }
  }

  template <int Count>
  KERNOS_INLINE void update_column(const Row& in, int x, const AlongX& along_x) const {
    const std::int64_t start = layout().offset(x, in.y, in.first);
    const auto stride = static_cast<int>(layout().axes[2].stride);
    const Real* const field = stage.upwind.field + start;
    const std::array<Real*, 3>& rates = stage.upwind.rates.arrays;

    // First all that comes from main memory, so that the thread waits only once.
    std::array<Real, Count + 4> column{};
    std::array<Real, Count> starts{};
    std::array<std::array<Real, 3>, Count> outward{};
    std::array<unsigned, Count> bodies{};
    unroll<2>([&](auto k) {
      column[k] = field[in.from_first[k]];
      column[Count + 2 + k] = (field + in.from_last[2 + k])[(Count - 1) * stride];
    });
    unroll<Count>([&](auto k) {
      const std::int64_t offset = start + k * stride;
      column[2 + k] = stage.upwind.field[offset];
      starts[k] = stage.start[offset];
      unroll<3>([&](auto axis) { outward[k][axis] = rates[axis][offset]; });
      if constexpr (Kind != Solids::none) bodies[k] = body_bits[offset];
    });
    // On a face of the domain a low rate is not the right one, but nothing varies across it.
    Real from_below = rates[2][start + in.from_first[1]];
    keep_loads_above();

    unroll<Count>([&](auto k) {
      const std::int64_t offset = start + k * stride;
      const std::int64_t in_row = along_x.offset + k * stride;
      const auto line = [&](const Real* values, std::int64_t own, const LineSteps& steps) {
        const auto at = [&](int step) { return read_only(values[own + steps[step]]); };
        return Line{at(0), at(1), column[2 + k], at(2), at(3)};
      };
      along_x.target[in_row] = stepped(
          {line(along_x.values, in_row, along_x.steps),
           line(stage.upwind.field, offset, in.along_y),
           Line{column[k], column[k + 1], column[k + 2], column[k + 3], column[k + 4]}},
          {read_only(along_x.rates[in_row + along_x.steps[1]]), -outward[k][0],
           read_only(rates[1][offset + in.along_y[1]]), -outward[k][1], from_below, -outward[k][2]},
          bodies[k], starts[k], {x, in.y, in.first + k});
      from_below = outward[k][2];
    });
  }

  KERNOS_INLINE Real stepped(const std::array<Line, 3>& lines,
                             const std::array<Real, face_count>& inward, unsigned bodies,
                             Real start, const Extents& index) const {
    const Real value = lines[0][2];
    std::array<Real, face_count> neighbours{};
    std::array<Real, 3> carried{};
    unroll<3>([&](auto axis) {
      // A body is like a closed face: its cells repeat the last value before them.
      Line u = lines[axis];
      const auto is_body = [&](int k) { return (bodies & body_bit(axis, k)) != 0; };
      u[1] = is_body(1) ? value : u[1];
      u[0] = is_body(0) ? u[1] : u[0];
      u[3] = is_body(2) ? value : u[3];
      u[4] = is_body(3) ? u[3] : u[4];
      neighbours[2 * axis] = Kind == Solids::any ? lines[axis][1] : u[1];
      neighbours[2 * axis + 1] = Kind == Solids::any ? lines[axis][3] : u[3];
      const Real behind = value - u[1];
      const Real ahead = u[3] - value;
      const Real rise = half_slope(behind, ahead);
      carried[axis] =
          carried_in(inward[2 * axis], half_slope(u[1] - u[0], behind) - behind, -rise) +
          carried_in(inward[2 * axis + 1], ahead - half_slope(ahead, u[4] - u[3]), rise);
    });
    const StepRule<Real>& rule = stage.rule;
    Real diffused = 0;
    if constexpr (Kind == Solids::any) {
      const Site site = site_at(layout(), index[0], index[1], index[2]);
      diffused = rule.template stepped<true, Storage::any>(stencil_of(rule.model.medium, site),
                                                           site.offset, value, neighbours, 0);
    } else {
      Stencil<Real> stencil = rule.uniform;
      if ((bodies & own_body_bit) != 0) stencil.inverse_capacity = stencil.decay = 0;
      diffused = rule.template stepped_by<true>(stencil, source, value, neighbours, 0);
    }
    return stage.result(start, diffused, carried[0] + carried[1] + carried[2]);
  }
};

}  // namespace kernos::diffusion
