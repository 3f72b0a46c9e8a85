// A GPU's step of stored moments. A team has a thread for each cell of its tile and of the ring
// around it. Populations that move in the plane pass through scratch memory; along z, each thread
// carries its own sums.
#pragma once

#include "kernos/device/teams.hpp"
#include "kernos/lbm/moments/moment_step.hpp"

namespace kernos::lbm {

template <class Real>
struct GpuMomentStep {
  MomentStep<Real> step;
  Tiles tiles;

  static void run(const MomentStep<Real>& step, const Box& part) {
    static const std::string label = "kernos::lbm::moment_step";
    // Tiles with borders take longer than the others, so the last ones should be short.
    const Tiles tiles(part, width, height, step.borders.marks == nullptr ? 32 : 24,
                      teams_per_multiprocessor * multiprocessors());
    for_each_team<threads, teams_per_multiprocessor>(
        label, std::int64_t{tiles.counts[0]} * tiles.counts[1] * tiles.counts[2],
        scratch_size * sizeof(Real), GpuMomentStep{step, tiles});
  }

  KERNOS_INLINE void operator()(const Team& team) const {
    const int row = team.league_rank() / tiles.counts[0];
    const Extents tile{team.league_rank() % tiles.counts[0], row % tiles.counts[1],
                       row / tiles.counts[1]};
    unsigned layers = 0;  // the absorbers that the tile meets, as bits
    for (int k = 0; k < step.layer_count; ++k) {
      bool meets = true;
      unroll<3>([&](auto axis) {
        meets = meets && step.layers[k].low[axis] < tiles.end(axis, tile[axis]) &&
                tiles.begin(axis, tile[axis]) < step.layers[k].high[axis];
      });
      layers |= meets ? 1U << k : 0;
    }
    // Each case has its own loop, so that the plainer ones keep all their values in registers.
    if (layers != 0) return march<true, true>(team, tile, layers);
    step.borders.marks != nullptr ? march<true, false>(team, tile, 0)
                                  : march<false, false>(team, tile, 0);
  }

 private:
  using Position = std::array<int, 3>;

  static constexpr int width = 128 / sizeof(Real);  // a cache line
  static constexpr int height = 12;
  // The ring's two columns come last, so that the other warps' loads are aligned.
  static constexpr int row_threads = width * (height + 2);
  static constexpr int threads = divide_up(row_threads + 2 * (height + 2), 32) * 32;
  static constexpr int teams_per_multiprocessor = 2;

  // A population waits in the row that it goes to, and the column that it comes from.
  static constexpr int pitch = width + 2;
  static constexpr int scratch_size = 24 * pitch * height;
  template <int I>
  static constexpr bool stays_in_column =
      component<D3Q27, I, 0> == 0 && component<D3Q27, I, 1> == 0;
  template <int I>
  static constexpr int scratch_of = (I < direction_with<0, 0, 1> ? I - 1 : I - 3) * pitch* height;

  // A thread's role in a plane is one of these, or its border cell's number.
  static constexpr int plain = -1;
  static constexpr int idle = -2;

  KERNOS_INLINE static bool is_row(int j) { return static_cast<unsigned>(j) < height; }

  template <bool HasMarks, bool IsDamped>
  KERNOS_INLINE void march(const Team& team, const Extents& tile, unsigned layers) const {
    const int thread = team.team_rank();
    const int side = thread - row_threads;
    const int i = side < 0 ? thread % width : side % 2 * (width + 1) - 1;
    const int j = (side < 0 ? thread / width : side / 2) - 1;
    const int x = tiles.begin(0, tile[0]) + i;
    const int y = tiles.begin(1, tile[1]) + j;
    const int first = tiles.begin(2, tile[2]);
    const int end = tiles.end(2, tile[2]);
    const bool sends = j <= height && step.exists(0, x) && step.exists(1, y);
    const bool receives = side < 0 && is_row(j) && x < tiles.high[0] && y < tiles.high[1];
    const auto plane = static_cast<Offset>(step.layout.axes[2].stride);
    const Offset line =
        static_cast<Offset>(step.layout.first) + step.offset(0, x) + step.offset(1, y);
    const auto source = [&](int z) {
      return sends && step.exists(2, z) ? line + step.offset(2, z) : step.nowhere();
    };
    const Offset last_source = source(end);
    Real* const scratch = take_scratch<Real>(team, scratch_size) + j * pitch + i + 1;

    Column<Real> column{};
    std::uint32_t uncommon = 0;
    StoredCell<Real> next = step.from.load(source(first - 1));
    Offset cell = line + (first - 2) * plane;
    // The plane above z sends the last of z's populations.
    for (int z = first - 2; z < end; ++z, cell += plane) {
      const auto sent = step.rule.populations_of(next);
      post(sent, scratch, j);

      // What is needed later sets out before the barriers. Damping has no registers to spare.
      const Offset ahead = z + 2 < end && sends ? cell + 2 * plane : last_source;
      if constexpr (IsDamped) {
        unroll<stored_moment_count>([&](auto k) { prefetch(&step.from(k, ahead)); });
      } else {
        next = step.from.load(ahead);
      }
      int role = receives && z >= first ? plain : idle;
      if constexpr (HasMarks) {
        if ((uncommon >> cell % 32 & 1U) != 0) role = look_up(cell);
        const bool goes_on = receives && z + 1 >= first && z + 1 < end;
        uncommon = goes_on ? read_only(step.borders.marks[(cell + plane) / 32].uncommon) : 0;
      }
      for_each_layer(role != idle ? layers : 0, {x, y, z}, [&](const AbsorbingLayer<Real>& layer) {
        unroll<4>([&](auto k) { prefetch(layer.means[k] + layer.offset({x, y, z})); });
      });

      team.team_barrier();
      RawMoments<Real> sums{};
      if (receives) {
        sums = column.take([&](auto d) {
          return stays_in_column<d> ? sent[d] : scratch[scratch_of<d> - component<D3Q27, d, 0>];
        });
      }
      team.team_barrier();
      if (role != idle) complete(sums, cell, role, layers, {x, y, z});
      if constexpr (IsDamped) next = step.from.load(ahead);
    }
  }

  KERNOS_INLINE static void post(const Distribution<D3Q27, Real>& sent, Real* scratch, int j) {
    unroll<D3Q27::size>([&](auto d) {
      constexpr int rows = component<D3Q27, d, 1>;
      if (!stays_in_column<d> && is_row(j + rows)) scratch[scratch_of<d> + rows * pitch] = sent[d];
    });
  }

  // The role for a solid or a border cell.
  KERNOS_INLINE int look_up(Offset cell) const {
    const CellMarks marks = read_only(step.borders.marks[cell / 32]);
    if ((marks.solid >> cell % 32 & 1U) != 0) return idle;
    const auto number = static_cast<int>(step.borders.number(marks, cell));
    prefetch(&step.borders.sums[number].returned);
    prefetch(&step.borders.sums[number].given);
    return number;
  }

  template <class Use>
  KERNOS_INLINE void for_each_layer(unsigned layers, const Position& at, const Use& use) const {
    for (int k = 0; layers >> k != 0; ++k) {
      if ((layers >> k & 1U) != 0 && step.layers[k].holds(at)) use(step.layers[k]);
    }
  }

  KERNOS_INLINE void complete(RawMoments<Real> sums, Offset cell, int role, unsigned layers,
                              const Position& at) const {
    std::uint32_t given = 0;
    if (role != plain) {
      const BorderSum<Real> border = read_only(step.borders.sums[role]);
      add_returned(sums, border.returned);
      given = border.given;
    }
    for_each_layer(layers, at, [&](const AbsorbingLayer<Real>& layer) {
      spare_given(sums, given, step.rule.damp(sums, layer, at));
    });
    step.to.store(cell, step.rule.collide(sums));
  }
};

}  // namespace kernos::lbm
