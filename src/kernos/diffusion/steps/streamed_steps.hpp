// Several explicit steps of one or two phases in one pass over a GPU's memory. A team streams a
// tile along z. Each step trails the one before by a plane, and spoils one more ring of the tile's
// cells, so tiles overlap. A thread keeps its rows' planes in registers; neighbours in the plane
// come through the team's scratch.
#pragma once

#include "kernos/device/teams.hpp"
#include "kernos/diffusion/steps/step_rule.hpp"

namespace kernos::diffusion {

struct StreamShape {
  int steps;
  int width;   // threads along x
  int groups;  // and along y
  int rows;    // for each thread
  int teams_per_multiprocessor;

  constexpr int height() const { return groups * rows; }
};

// What is the same for all of a run's passes.
template <class Real>
struct StreamedMedium {
  const std::uint16_t* numbers;  // of the stencils, with two phases
  TwoPhases<Real> phases;
  std::array<std::array<FaceCell<Real>, 2>, face_count> face_cells;  // for each phase
};

// The cells of an axis that a pass may read.
struct Reach {
  int cells;
  int period = 0;  // if it wraps around
  int least, most;

  Reach(const Axis& axis, int steps)
      : cells(axis.cells),
        period(axis.from_last < 0 ? cells : 0),
        least(axis.low_face != 0 ? 0 : -steps),
        most(cells - 1 + (axis.high_face != 0 ? 0 : steps)) {}

  // Where an index that may lie beyond them is read.
  KERNOS_INLINE int inside(int index) const {
    index += index < 0 ? period : (index < cells ? 0 : -period);
    return std::min(std::max(index, least), most);
  }
};

template <class Real, Terms Added, bool HasPhases, StreamShape Shape>
struct StreamedSteps {
  static_assert(Shape.steps <= most_streamed_steps);
  static constexpr int steps = Shape.steps;
  static constexpr int width = Shape.width;
  static constexpr int rows = Shape.rows;
  static constexpr int height = Shape.height();
  static constexpr int threads = width * Shape.groups;
  // Neighbours beyond the tile's first and last cell fall into this margin.
  static constexpr int scratch_size = steps * width * height + 2 * width;
  static_assert(rows <= 16);
  using Rows = std::array<Real, rows>;
  using Numbers = std::array<unsigned, divide_up(rows, 4)>;  // of their stencils, as bytes

  const Real* now;
  Real* next;
  StepRule<Real> rule;
  StreamedMedium<Real> medium;
  Extents low, high;  // of the cells to step
  std::array<Reach, 3> reaches;
  int tiles_x, tiles_y;
  int depth;  // planes for each team

  struct Thread {
    std::array<int, rows> offsets{};      // in a plane
    unsigned stored_rows = 0;             // as bits
    unsigned faces = 0;                   // across y: two bits for each row
    std::array<FaceCell<Real>, 2> end{};  // of that face, if it is driven
    Real feedback = 0;
    Real* shared = nullptr;
    const Real* west = nullptr;  // the same at a face across x
    const Real* east = nullptr;
  };

  KERNOS_INLINE Thread thread_of(const Team& team, int tile) const {
    const auto& axes = rule.model.layout.axes;
    const int column = team.team_rank() % width;
    const int first_row = team.team_rank() / width * rows;
    const int x = low[0] + tile % tiles_x * (width - 2 * steps) - steps + column;
    const bool is_kept = column >= steps && column < width - steps && x < high[0];
    Thread own;
    const unsigned ends = axes[0].faces_at(reaches[0].inside(x));
    unroll<2>([&](auto face) {
      if ((ends & rule.model.faces.driven & bit_of(face)) == 0) return;
      own.end = medium.face_cells[face];
      own.feedback = rule.model.faces.feedback[face];
    });
    own.shared = take_scratch<Real>(team, scratch_size) + (first_row + 1) * width + column;
    own.west = own.shared - opaque((ends & bit_of(0)) != 0 ? 0 : 1);
    own.east = own.shared + opaque((ends & bit_of(1)) != 0 ? 0 : 1);
    unroll<rows>([&](auto k) {
      const int y = low[1] + tile / tiles_x * (height - 2 * steps) - steps + first_row + k;
      own.offsets[k] =
          reaches[0].inside(x) + reaches[1].inside(y) * static_cast<int>(axes[1].stride);
      own.faces |= axes[1].faces_at(y) >> 2U << 2 * k;
      if (is_kept && first_row + k >= steps && first_row + k < height - steps && y < high[1])
        own.stored_rows |= 1U << k;
    });
    return own;
  }

  template <class Where, bool HasEnds>
  KERNOS_INLINE Rows step_plane(const Thread& own, int layer, int z, const Rows& below,
                                const Rows& middle, const Rows& above,
                                const Numbers& numbers) const {
    const Layout& layout = rule.model.layout;
    const unsigned row_faces = Where::value ? 0 : opaque(static_cast<int>(own.faces));
    Rows result;  // NOLINT(*-member-init): written before read
    unroll<rows>([&](auto k) {
      const Real value = middle[k];
      std::array<Real, face_count> neighbours{
          own.west[layer + k * width],
          own.east[layer + k * width],
          k == 0 ? own.shared[layer - width] : middle[std::max(k - 1, 0)],
          k == rows - 1 ? own.shared[layer + rows * width] : middle[std::min(k + 1, rows - 1)],
          below[k],
          above[k]};
      const unsigned number = HasPhases ? numbers[k / 4] >> k % 4 * 8 : 0;
      const auto on_face = [&](const std::array<FaceCell<Real>, 2>& cells) {
        return FaceCell<Real>{TwoPhases<Real>::of_phase(number, cells[0].rate, cells[1].rate),
                              cells[0].given};
      };
      Real gain = HasEnds ? rule.add_face_gain(0, on_face(own.end), own.feedback, value) : 0;
      if constexpr (!Where::value) {
        const unsigned faces = (row_faces >> 2 * k & 3U) << 2U | layout.axes[2].faces_at(z);
        const FaceRules<Real>& rules = rule.model.faces;
        unroll<4>([&](auto side) {
          constexpr int face = 2 + side;
          if ((faces & bit_of(face)) != 0) neighbours[face] = value;
          if (Added != Terms::none && (faces & rules.driven & bit_of(face)) != 0)
            gain = rule.add_face_gain(gain, on_face(medium.face_cells[face]), rules.feedback[face],
                                      value);
        });
      }
      result[k] = rule.template stepped<Added == Terms::sources, Storage::uniform>(
          HasPhases ? medium.phases.stencil(number) : rule.uniform, 0, value, neighbours, gain);
    });
    return result;
  }

  // In a tile on a driven face across x, all cells add a gain, mostly 0. A branch would cost more.
  KERNOS_INLINE void operator()(const Team& team) const {
    if constexpr (Added != Terms::none) {
      const int x = low[0] + team.league_rank() % tiles_x * (width - 2 * steps) - steps;
      const unsigned ends =
          (x <= 0 ? bit_of(0) : 0) | (x + width >= rule.model.layout.axes[0].cells ? bit_of(1) : 0);
      if ((ends & rule.model.faces.driven) != 0) return stream<true>(team);
    }
    stream<false>(team);
  }

  template <bool HasEnds>
  KERNOS_INLINE void stream(const Team& team) const {
    const Axis& planes = rule.model.layout.axes[2];
    const Thread own = thread_of(team, team.league_rank() % (tiles_x * tiles_y));
    const int first = low[2] + team.league_rank() / (tiles_x * tiles_y) * depth;
    const int end = std::min(first + depth, high[2]);
    const auto stride = static_cast<int>(planes.stride);
    const auto load = [&](const auto* field, int z) {
      const auto* const plane = opaque(field + std::int64_t{reaches[2].inside(z)} * stride);
      std::array<decltype(+*field), rows> values;  // NOLINT(*-member-init): written before read
      unroll<rows>([&](auto k) { values[k] = read_only(plane[opaque(own.offsets[k])]); });
      return values;
    };

    std::array<Rows, steps> below{};
    std::array<Rows, steps> middle{};
    below[0] = load(now, first - steps);
    middle[0] = load(now, first - steps + 1);
    Rows ahead = load(now, first - steps + 2);
    std::array<Numbers, steps> numbers{};
    std::array<int, rows> numbers_ahead{};
    if constexpr (HasPhases) numbers_ahead = load(medium.numbers, first - steps + 1);
    for (int z = first - steps + 1; z < end + steps - 1; ++z) {
      Rows above = ahead;
      if constexpr (HasPhases) {
        unroll<steps - 1>([&](auto k) { numbers[steps - 1 - k] = numbers[steps - 2 - k]; });
        numbers[0] = {};
        unroll<rows>([&](auto k) { numbers[0][k / 4] += numbers_ahead[k] << k % 4 * 8; });
      }
      team.team_barrier();
      // Above the barrier, these would go to spare registers and be awaited at once, to be moved.
      ahead = load(now, std::min(z + 2, end + steps - 1));
      if constexpr (HasPhases) numbers_ahead = load(medium.numbers, z + 1);
      unroll<steps>([&](auto step) {
        unroll<rows>([&](auto k) { own.shared[(step * height + k) * width] = middle[step][k]; });
      });
      team.team_barrier();
      const auto take_steps = [&](auto where) {
        unroll<steps>([&](auto step) {
          const Rows result =
              step_plane<decltype(where), HasEnds>(own, step * height * width, z - step,
                                                   below[step], middle[step], above, numbers[step]);
          below[step] = middle[step];
          middle[step] = above;
          above = result;
        });
      };
      if (own.faces == 0 && z >= reaches[2].least + steps && z < reaches[2].most) {
        take_steps(Interior{});
      } else {
        take_steps(Anywhere{});
      }
      const unsigned stored = z - steps + 1 < first ? 0 : own.stored_rows;
      Real* const plane = opaque(next + std::int64_t{z - steps + 1} * stride);
      unroll<rows>([&](auto k) {
        Real* const target = plane + opaque(own.offsets[k]);
        if ((stored >> k & 1U) != 0) *target = above[k];
      });
    }
  }
};

}  // namespace kernos::diffusion
