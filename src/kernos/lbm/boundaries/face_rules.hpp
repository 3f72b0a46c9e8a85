// Conditions on the domain's faces, as the kernels apply them. A population that leaves through a
// face comes back reversed, which is all that a still wall needs. On the other, "driven", faces
// each cell also works out the incoming population of every link, which in the next step replaces
// what bounced.
#pragma once

#include "kernos/lbm/storage/populations.hpp"

namespace kernos::lbm {

// The bounded faces that a cell touches.
constexpr unsigned faces_at(const Layout& layout, const std::array<int, 3>& at) {
  return layout.axes[0].faces_at(at[0]) | layout.axes[1].faces_at(at[1]) |
         layout.axes[2].faces_at(at[2]);
}

// Direction I's place among those that leave through a face; their count for I = size.
template <class Lattice, int FaceIndex, int I>
inline constexpr int link_number = static_cast<int>(
    std::count_if(Lattice::directions.begin(), Lattice::directions.begin() + I,
                  [](const Direction& c) { return (faces_crossed(c) & bit_of(FaceIndex)) != 0; }));

// The other way round.
template <class Lattice, int FaceIndex, int Link>
inline constexpr int link_direction = [] {
  int i = 0;
  for (int passed = 0;; ++i) {
    if ((faces_crossed(Lattice::directions[i]) & bit_of(FaceIndex)) != 0 && passed++ == Link)
      return i;
  }
}();

template <class Lattice, class Real>
struct FaceRules {
  using Values = Distribution<Lattice, Real>;
  using Position = std::array<int, 3>;
  static constexpr int links_per_cell = link_number<Lattice, 0, Lattice::size>;

  // Of the cells on a face normal to each axis. Every array below runs by cell, then link.
  std::array<Layout, 3> layouts;
  unsigned driven = 0;
  unsigned at_pressure = 0;
  unsigned slipping = 0;
  unsigned sliding = 0;  // moving walls
  std::array<unsigned, face_count> outranked_by{};
  // 6 w c.u where the link meets a moving face, or the excess density on the face. It is NaN for
  // a solid cell, whose incoming populations are then NaN too: that leaves what bounced.
  std::array<Real*, face_count> given{};
  // One array for each phase to read, while it writes the other.
  std::array<std::array<Real*, face_count>, 2> incoming{};

  // Calls take(face, i, value) with each population that comes in along direction i.
  template <class Take>
  KERNOS_INLINE void receive(unsigned touched, const Position& at, Phase phase,
                             const Take& take) const {
    for_each_face(touched, [&](auto face) { receive_from<face>(touched, at, phase, take); });
  }

  template <int FaceIndex, class Take>
  KERNOS_INLINE void receive_from(unsigned touched, const Position& at, Phase phase,
                                  const Take& take) const {
    // Loaded together: one wait for each link would hold up the thread's whole block.
    const Real* const arrived = incoming[static_cast<int>(phase)][FaceIndex];
    std::array<Real, links_per_cell> values{};
    for_each_link<FaceIndex>([&](auto i, auto link) {
      values[link] = arrived[((at_pressure | slipping) & bit_of(FaceIndex)) != 0
                                 ? entry_facing<FaceIndex, i>(touched, at)
                                 : first_entry<FaceIndex>(at) + link];
    });
    prefetch(given[FaceIndex] + first_entry<FaceIndex>(at));
    prefetch(given[FaceIndex] + first_entry<FaceIndex>(at) + links_per_cell - 1);
    for_each_link<FaceIndex>([&](auto i, auto link) {
      if ((touched & crossed<Lattice, i> & outranked_by[FaceIndex]) == 0 &&
          !std::isnan(values[link])) {
        take(std::integral_constant<int, FaceIndex>{}, std::integral_constant<int, opposite(i)>{},
             values[link]);
      }
    });
  }

  // For a CPU, which comes to a row's ends last.
  KERNOS_INLINE void prefetch_row_ends(int y, int z) const {
    unroll<2>([&](auto face) {
      if ((driven & bit_of(face)) == 0) return;
      const std::int64_t later = first_entry<face>({0, y, z}) + 4 * links_per_cell;
      prefetch(given[face] + later);
      for (const auto& arrays : incoming) prefetch(arrays[face] + later);
    });
  }

  // In half precision they are rounded as if stored, so that a checkpoint can hold them.
  KERNOS_INLINE void take_incoming(Values& f, unsigned touched, const Position& at, Phase phase,
                                   bool is_half) const {
    receive(touched, at, phase, [&](int /*face*/, auto i, Real value) {
      f[i] = is_half ? static_cast<Real>(unpacked(packed(value))) : value;
    });
  }

  // A moving face adds its momentum to what bounces (Ladd), and a slip face passes it on unchanged
  // to the neighbour. Beyond a pressure face lies a copy of
  // the cell with its density mirrored about the given one (after Guo, Zheng and Shi), so a
  // developed or oblique flow passes undisturbed; anti-bounce-back would bend it.
  KERNOS_INLINE void set_incoming(unsigned touched, const Position& at, Phase phase,
                                  const Values& sent, const Moments<Real>& state) const {
    for_each_face(touched, [&](auto face) { set_incoming_on<face>(at, phase, sent, state); });
  }

  template <int FaceIndex>
  KERNOS_INLINE void set_incoming_on(const Position& at, Phase phase, const Values& sent,
                                     const Moments<Real>& state) const {
    const std::int64_t first = first_entry<FaceIndex>(at);
    // With the local density, what a wall drags from one cell would not reach the next.
    const Real inertia = (sliding & bit_of(FaceIndex)) != 0 ? 1 : state.inertia;
    std::array<Real, links_per_cell> entries{};
    unroll<links_per_cell>([&](auto link) { entries[link] = given[FaceIndex][first + link]; });
    for_each_link<FaceIndex>([&](auto i, auto link) {
      constexpr auto twice_weight = static_cast<Real>(2 * weight<Lattice, i>);
      incoming[1 - static_cast<int>(phase)][FaceIndex][first + link] =
          (at_pressure & bit_of(FaceIndex)) != 0
              ? sent[mirrored<Lattice, i, 1U << axis_of(FaceIndex)>] +
                    twice_weight * (entries[link] - state.excess_density)
              : sent[i] - inertia * entries[link];
    });
  }

  template <class Body>
  KERNOS_INLINE void for_each_face(unsigned touched, const Body& body) const {
    if ((touched & driven) == 0) return;
    unroll<2 * Lattice::dimensions>([&](auto face) {
      if ((touched & driven & bit_of(face)) != 0) body(face);
    });
  }

  template <int FaceIndex, class Body>
  KERNOS_INLINE static void for_each_link(const Body& body) {
    unroll<links_per_cell>([&](auto link) {
      body(std::integral_constant<int, link_direction<Lattice, FaceIndex, link>>{}, link);
    });
  }

  template <int FaceIndex>
  KERNOS_INLINE std::int64_t first_entry(Position at) const {
    at[axis_of(FaceIndex)] = 0;
    return links_per_cell * layouts[axis_of(FaceIndex)].offset(at[0], at[1], at[2]);
  }

  // The link that meets link I on the face, coming from the neighbour that I points past. Where I
  // also crosses a slip face, that neighbour is the cell's own mirror image.
  template <int FaceIndex, int I>
  KERNOS_INLINE std::int64_t entry_facing(unsigned touched, const Position& at) const {
    constexpr int a = (axis_of(FaceIndex) + 1) % 3;
    constexpr int b = (axis_of(FaceIndex) + 2) % 3;
    constexpr int along_a = component<Lattice, I, a>;
    constexpr int along_b = component<Lattice, I, b>;
    const std::array<Axis, 3>& axes = layouts[axis_of(FaceIndex)].axes;
    const std::int64_t step = axes[a].step(at[a], along_a) + axes[b].step(at[b], along_b);
    const bool reverses_a = !slips(touched, a, along_a);
    const bool reverses_b = !slips(touched, b, along_b);
    const int link =
        reverses_a
            ? (reverses_b ? link_mirrored<FaceIndex, I, 1U << a | 1U << b>
                          : link_mirrored<FaceIndex, I, 1U << a>)
            : (reverses_b ? link_mirrored<FaceIndex, I, 1U << b> : link_mirrored<FaceIndex, I, 0>);
    return first_entry<FaceIndex>(at) + links_per_cell * step + link;
  }

  template <int FaceIndex, int I, unsigned Axes>
  static constexpr int link_mirrored = link_number<Lattice, FaceIndex, mirrored<Lattice, I, Axes>>;

  KERNOS_INLINE bool slips(unsigned touched, int axis, int sign) const {
    return sign != 0 && (touched & slipping & bit_of(2 * axis + (sign > 0 ? 1 : 0))) != 0;
  }
};

}  // namespace kernos::lbm
