// Several explicit steps of a uniform medium in one pass over a GPU's memory. A team streams a tile
// along z. Each step trails the one before by a plane, and spoils one more ring of the tile's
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

template <class Real, Terms Added, StreamShape Shape>
struct StreamedSteps {
  static constexpr int steps = Shape.steps;
  static constexpr int width = Shape.width;
  static constexpr int rows = Shape.rows;
  static constexpr int height = Shape.height();
  static constexpr int threads = width * Shape.groups;
  // Neighbours beyond the tile's first and last cell fall into this margin.
  static constexpr int scratch_size = steps * width * height + 2 * width;
  using Rows = std::array<Real, rows>;

  const Real* now;
  Real* next;
  StepRule<Real> rule;
  int tiles_x, tiles_y;
  int depth;  // planes for each team

  // Where an index that may lie beyond the domain is read.
  KERNOS_INLINE static int inside(const Axis& axis, int index) {
    const int period = axis.low_face != 0 ? 0 : axis.cells;
    if (index < 0) return std::max(index + period, 0);
    return index < axis.cells ? index : std::min(index - period, axis.cells - 1);
  }

  struct Thread {
    std::array<int, rows> offsets{};  // in a plane
    unsigned stored_rows = 0;         // as bits
    unsigned faces = 0;               // across y: four bits for each row
    int west = -1, east = 1;          // 0 at a face across x
    FaceCell<Real> end{};             // of that face, if it is driven
    Real feedback = 0;
    Real* shared = nullptr;
  };

  KERNOS_INLINE Thread thread_of(const Team& team, int tile) const {
    const auto& axes = rule.model.layout.axes;
    const int column = team.team_rank() % width;
    const int first_row = team.team_rank() / width * rows;
    const int x = tile % tiles_x * (width - 2 * steps) - steps + column;
    const bool is_kept = column >= steps && column < width - steps && x < axes[0].cells;
    Thread own;
    const unsigned ends = axes[0].faces_at(inside(axes[0], x));
    if ((ends & bit_of(0)) != 0) own.west = 0;
    if ((ends & bit_of(1)) != 0) own.east = 0;
    unroll<2>([&](auto face) {
      if ((ends & rule.model.faces.driven & bit_of(face)) == 0) return;
      own.end = rule.model.faces.even_cells[face];
      own.feedback = rule.model.faces.feedback[face];
    });
    own.shared = take_scratch<Real>(team, scratch_size) + (first_row + 1) * width + column;
    unroll<rows>([&](auto k) {
      const int y = tile / tiles_x * (height - 2 * steps) - steps + first_row + k;
      own.offsets[k] = inside(axes[0], x) + inside(axes[1], y) * static_cast<int>(axes[1].stride);
      own.faces |= axes[1].faces_at(y) << 4 * k;
      if (is_kept && first_row + k >= steps && first_row + k < height - steps && y < axes[1].cells)
        own.stored_rows |= 1U << k;
    });
    return own;
  }

  template <class Where, bool HasEnds>
  KERNOS_INLINE Rows step_plane(const Thread& own, const Real* shared, int z, const Rows& below,
                                const Rows& middle, const Rows& above) const {
    const Layout& layout = rule.model.layout;
    const unsigned row_faces = Where::value ? 0 : opaque(static_cast<int>(own.faces));
    Rows result;  // NOLINT(*-member-init): written before read
    unroll<rows>([&](auto k) {
      const Real value = middle[k];
      std::array<Real, face_count> neighbours{
          shared[k * width + own.west],
          shared[k * width + own.east],
          k == 0 ? shared[-width] : middle[std::max(k - 1, 0)],
          k == rows - 1 ? shared[rows * width] : middle[std::min(k + 1, rows - 1)],
          below[k],
          above[k]};
      Real gain = HasEnds ? rule.add_face_gain(0, own.end, own.feedback, value) : 0;
      if constexpr (!Where::value) {
        const unsigned faces = (row_faces >> 4 * k & 15U) | layout.axes[2].faces_at(z);
        const FaceRules<Real>& rules = rule.model.faces;
        unroll<4>([&](auto side) {
          constexpr int face = 2 + side;
          if ((faces & bit_of(face)) != 0) neighbours[face] = value;
          if (Added != Terms::none && (faces & rules.driven & bit_of(face)) != 0)
            gain = rule.add_face_gain(gain, rules.even_cells[face], rules.feedback[face], value);
        });
      }
      result[k] = rule.template stepped<Added == Terms::sources, Storage::uniform>(
          rule.uniform, 0, value, neighbours, gain);
    });
    return result;
  }

  // In a tile on a driven face across x, all cells add a gain, mostly 0. A branch would cost more.
  KERNOS_INLINE void operator()(const Team& team) const {
    if constexpr (Added != Terms::none) {
      const int low = team.league_rank() % tiles_x * (width - 2 * steps) - steps;
      const unsigned ends = (low <= 0 ? bit_of(0) : 0) |
                            (low + width >= rule.model.layout.axes[0].cells ? bit_of(1) : 0);
      if ((ends & rule.model.faces.driven) != 0) return stream<true>(team);
    }
    stream<false>(team);
  }

  template <bool HasEnds>
  KERNOS_INLINE void stream(const Team& team) const {
    const Axis& planes = rule.model.layout.axes[2];
    const Thread own = thread_of(team, team.league_rank() % (tiles_x * tiles_y));
    const int first = team.league_rank() / (tiles_x * tiles_y) * depth;
    const int end = std::min(first + depth, planes.cells);
    const auto load = [&](int z) {
      const Real* const plane = now + inside(planes, z) * planes.stride;
      Rows values;  // NOLINT(*-member-init): written before read
      unroll<rows>([&](auto k) { values[k] = read_only(plane[own.offsets[k]]); });
      return values;
    };

    std::array<Rows, steps> below{};
    std::array<Rows, steps> middle{};
    below[0] = load(first - steps);
    middle[0] = load(first - steps + 1);
    Rows ahead = load(first - steps + 2);
    for (int z = first - steps + 1; z < end + steps - 1; ++z) {
      Rows above = ahead;
      ahead = load(std::min(z + 2, end + steps - 1));
      team.team_barrier();
      unroll<steps>([&](auto step) {
        unroll<rows>([&](auto k) { own.shared[(step * height + k) * width] = middle[step][k]; });
      });
      team.team_barrier();
      unroll<steps>([&](auto step) {
        const int at = inside(planes, z - step);
        const Real* const shared = own.shared + step * height * width;
        const Rows result =
            own.faces == 0 && planes.faces_at(at) == 0
                ? step_plane<Interior, HasEnds>(own, shared, at, below[step], middle[step], above)
                : step_plane<Anywhere, HasEnds>(own, shared, at, below[step], middle[step], above);
        below[step] = middle[step];
        middle[step] = above;
        above = result;
      });
      if (z - steps + 1 < first) continue;
      Real* const plane = next + (z - steps + 1) * planes.stride;
      unroll<rows>([&](auto k) {
        if ((own.stored_rows >> k & 1U) != 0) plane[own.offsets[k]] = above[k];
      });
    }
  }
};

// Short teams spend more on the planes that they share, and long ones may leave the last wave of
// teams nearly empty.
inline int best_depth(const StreamShape& shape, std::int64_t tiles, int planes) {
  const std::int64_t wave = std::int64_t{multiprocessors()} * shape.teams_per_multiprocessor;
  const auto cost = [&](int depth) {
    return divide_up(tiles * divide_up(planes, depth), wave) * (depth + 2 * shape.steps);
  };
  int best = 16;
  for (int depth = best; depth <= std::min(planes, 192); ++depth) {
    if (cost(depth) < cost(best)) best = depth;
  }
  return best;
}

// Timed on an H100. Further terms need more registers.
template <class Real>
constexpr StreamShape shape_for(Terms added) {
  if (sizeof(Real) == 8) return {added == Terms::none ? 3 : 2, 32, 8, 4, 2};
  if (added == Terms::sources) return {2, 64, 4, 6, 2};
  return {3, 64, 8, added == Terms::none ? 7 : 6, 1};
}

template <class Real, Terms Added, StreamShape Shape = shape_for<Real>(Added)>
int stream_steps(const Real* now, Real* next, const StepRule<Real>& rule, std::int64_t most) {
  if (most < Shape.steps) return 0;
  static const std::string label = "kernos::diffusion::streamed_steps";
  using Kernel = StreamedSteps<Real, Added, Shape>;
  const Extents cells = rule.model.layout.extents();
  const int tiles_x = divide_up(cells[0], Shape.width - 2 * Shape.steps);
  const int tiles_y = divide_up(cells[1], Shape.height() - 2 * Shape.steps);
  const std::int64_t tiles = std::int64_t{tiles_x} * tiles_y;
  const int depth = best_depth(Shape, tiles, cells[2]);
  for_each_team<Kernel::threads, Shape.teams_per_multiprocessor>(
      label, tiles * divide_up(cells[2], depth), Kernel::scratch_size * int{sizeof(Real)},
      Kernel{now, next, rule, tiles_x, tiles_y, depth});
  return Shape.steps;
}

// Returns how many steps it took, at most `most`: none where single steps would be as fast.
template <class Real>
int try_streamed_steps(const Real* now, Real* next, const StepRule<Real>& rule, const Grid& grid,
                       std::int64_t most) {
  const ModelView<Real>& model = rule.model;
  if (model.medium.storage != Storage::uniform || !model.faces.are_even || model.has_source_field ||
      grid.owned != grid.domain() || std::ranges::min(grid.cells) < 96 ||
      model.layout.axes[2].stride > most_cells_per_axis) {
    return 0;
  }
  return rule.with_fewest_terms(
      [&]<Terms Added>() { return stream_steps<Real, Added>(now, next, rule, most); });
}

}  // namespace kernos::diffusion
