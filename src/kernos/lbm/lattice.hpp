// Velocity sets. Direction 0 rests, and each odd direction is followed by its opposite.
#pragma once

#include <array>
#include <bit>
#include <span>
#include <string_view>

#include "kernos/core/grid.hpp"
#include "kernos/core/portable.hpp"

namespace kernos::lbm {

using Direction = std::array<int, 3>;

struct D2Q9 {
  static constexpr int dimensions = 2;
  static constexpr int size = 9;
  static constexpr std::array<double, 4> weight_by_squared_length{4.0 / 9, 1.0 / 9, 1.0 / 36};
  // clang-format off
  static constexpr std::array<Direction, size> directions{{
      {0, 0, 0},
      {1, 0, 0}, {-1, 0, 0},  {0, 1, 0},  {0, -1, 0},
      {1, 1, 0}, {-1, -1, 0}, {1, -1, 0}, {-1, 1, 0}}};
  // clang-format on
};

struct D3Q19 {
  static constexpr int dimensions = 3;
  static constexpr int size = 19;
  static constexpr std::array<double, 4> weight_by_squared_length{1.0 / 3, 1.0 / 18, 1.0 / 36};
  // clang-format off
  static constexpr std::array<Direction, size> directions{{
      {0, 0, 0},
      {1, 0, 0}, {-1, 0, 0},  {0, 1, 0},  {0, -1, 0}, {0, 0, 1}, {0, 0, -1},
      {1, 1, 0}, {-1, -1, 0}, {1, -1, 0}, {-1, 1, 0},
      {1, 0, 1}, {-1, 0, -1}, {1, 0, -1}, {-1, 0, 1},
      {0, 1, 1}, {0, -1, -1}, {0, 1, -1}, {0, -1, 1}}};
  // clang-format on
};

struct D3Q27 {
  static constexpr int dimensions = 3;
  static constexpr int size = 27;
  static constexpr std::array<double, 4> weight_by_squared_length{8.0 / 27, 2.0 / 27, 1.0 / 54,
                                                                  1.0 / 216};
  // clang-format off
  static constexpr std::array<Direction, size> directions{{
      {0, 0, 0},
      {1, 0, 0},  {-1, 0, 0},   {0, 1, 0},   {0, -1, 0}, {0, 0, 1}, {0, 0, -1},
      {1, 1, 0},  {-1, -1, 0},  {1, -1, 0},  {-1, 1, 0},
      {1, 0, 1},  {-1, 0, -1},  {1, 0, -1},  {-1, 0, 1},
      {0, 1, 1},  {0, -1, -1},  {0, 1, -1},  {0, -1, 1},
      {1, 1, 1},  {-1, -1, -1}, {1, 1, -1},  {-1, -1, 1},
      {1, -1, 1}, {-1, 1, -1},  {1, -1, -1}, {-1, 1, 1}}};
  // clang-format on
};

enum class LatticeKind { d2q9, d3q19, d3q27 };

constexpr std::string_view name_of(LatticeKind kind) {
  return std::array{"D2Q9", "D3Q19", "D3Q27"}.at(static_cast<int>(kind));
}

template <class Use>
auto with_lattice(LatticeKind kind, const Use& use) {
  if (kind == LatticeKind::d2q9) return use(D2Q9{});
  return kind == LatticeKind::d3q19 ? use(D3Q19{}) : use(D3Q27{});
}

inline std::span<const Direction> directions_of(LatticeKind kind) {
  return with_lattice(
      kind, [](auto lattice) { return std::span<const Direction>(decltype(lattice)::directions); });
}

inline double weight_of(LatticeKind kind, const Direction& c) {
  return with_lattice(kind, [&](auto lattice) {
    return decltype(lattice)::weight_by_squared_length.at(c[0] * c[0] + c[1] * c[1] + c[2] * c[2]);
  });
}

constexpr int opposite(int i) { return i == 0 ? 0 : i - 1 + 2 * (i % 2); }

// The faces of a cell that a direction leaves through, as bits.
constexpr unsigned faces_crossed(const Direction& c) {
  unsigned faces = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (c[axis] != 0) faces |= bit_of(2 * axis + (c[axis] > 0 ? 1 : 0));
  }
  return faces;
}

// Scalars, because device code cannot refer to the arrays above.
template <class Lattice, int I, int AxisIndex>
inline constexpr int component = Lattice::directions[I][AxisIndex];

template <class Lattice, int I>
inline constexpr unsigned crossed = faces_crossed(Lattice::directions[I]);

template <class Lattice, int I>
inline constexpr double weight =
    Lattice::weight_by_squared_length[std::popcount(crossed<Lattice, I>)];

constexpr int index_of(std::span<const Direction> directions, const Direction& c) {
  return static_cast<int>(std::find(directions.begin(), directions.end(), c) - directions.begin());
}

constexpr Direction flipped(Direction c, unsigned axes) {
  for (int axis = 0; axis < 3; ++axis) {
    if ((axes >> axis & 1U) != 0) c[axis] = -c[axis];
  }
  return c;
}

// Direction I with the components reversed whose bits are set in `Axes`.
template <class Lattice, int I, unsigned Axes>
inline constexpr int mirrored = index_of(Lattice::directions,
                                         flipped(Lattice::directions[I], Axes));

// c_I . v, with no operation spent on a zero component: adding -0 changes nothing.
template <class Lattice, int I, class Real>
KERNOS_INLINE Real along(const std::array<Real, 3>& v) {
  Real sum = -Real{0};
  unroll<3>([&](auto axis) {
    if constexpr (component < Lattice, I, axis >> 0) sum += v[axis];
    if constexpr (component<Lattice, I, axis> < 0) sum -= v[axis];
  });
  return sum;
}

// Calls body(i) for the first direction of each opposite pair.
template <class Lattice, class Body>
KERNOS_INLINE void for_each_pair(const Body& body) {
  unroll<Lattice::size / 2>([&](auto pair) { body(std::integral_constant<int, 2 * pair + 1>{}); });
}

}  // namespace kernos::lbm
