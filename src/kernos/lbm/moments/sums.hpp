// From populations to raw moments, a layer at a time. A layer is the nine populations of D3Q27 that
// have one speed along z, so a kernel that moves along z meets a cell's three layers in turn.
#pragma once

#include "kernos/lbm/fluid.hpp"

namespace kernos::lbm {

template <int X, int Y, int Z>
inline constexpr int direction_with = index_of(D3Q27::directions, {X, Y, Z});

// The populations alone, and times x, y, x x, y y and x y.
template <class Real>
using LayerSums = std::array<Real, 6>;

// Of the speeds -1, 0 and 1: the sums with their powers 0, 1 and 2.
template <class Real>
KERNOS_INLINE std::array<Real, 3> sum_line(Real back, Real rest, Real forth) {
  return {back + forth + rest, forth - back, back + forth};
}

// population(i) takes a direction as a constant.
template <int Z, class Population>
KERNOS_INLINE auto sum_layer(const Population& population) {
  const auto row = [&](auto y) {
    return sum_line(population(std::integral_constant<int, direction_with<-1, y, Z>>{}),
                    population(std::integral_constant<int, direction_with<0, y, Z>>{}),
                    population(std::integral_constant<int, direction_with<1, y, Z>>{}));
  };
  const auto back = row(std::integral_constant<int, -1>{});
  const auto rest = row(std::integral_constant<int, 0>{});
  const auto forth = row(std::integral_constant<int, 1>{});
  const auto mass = sum_line(back[0], rest[0], forth[0]);
  const auto x = sum_line(back[1], rest[1], forth[1]);
  return std::array{mass[0], x[0], mass[1], back[2] + forth[2] + rest[2], mass[2], x[1]};
}

// What a line of cells along z has received so far, in the next two cells to be completed.
template <class Real>
struct Column {
  LayerSums<Real> lower;             // the rising and the level layer, added
  std::array<Real, 3> lower_rising;  // the first of the rising layer's sums
  LayerSums<Real> upper;             // the rising layer

  // Takes what the upper cell's plane sends along the line, returns the lower cell, and moves up.
  template <class Population>
  KERNOS_INLINE RawMoments<Real> take(const Population& population) {
    const RawMoments<Real> complete = with(sum_layer<-1>(population));
    move_up(sum_layer<0>(population));
    upper = sum_layer<1>(population);
    return complete;
  }

  KERNOS_INLINE void move_up(const LayerSums<Real>& level) {
    unroll<6>([&](auto k) { lower[k] = upper[k] + level[k]; });
    unroll<3>([&](auto k) { lower_rising[k] = upper[k]; });
  }

  KERNOS_INLINE RawMoments<Real> with(const LayerSums<Real>& falling) const {
    return {lower[0] + falling[0],
            {lower[1] + falling[1], lower[2] + falling[2], lower_rising[0] - falling[0]},
            {{lower[3] + falling[3], lower[4] + falling[4], lower_rising[0] + falling[0]},
             {lower_rising[2] - falling[2], lower_rising[1] - falling[1], lower[5] + falling[5]}}};
  }
};

// Of one cell's populations.
template <class Real, class Population>
KERNOS_INLINE RawMoments<Real> sum_cell(const Population& population) {
  Column<Real> column{{}, {}, sum_layer<1>(population)};
  column.move_up(sum_layer<0>(population));
  return column.with(sum_layer<-1>(population));
}

// Calls visit(k, value) for each of the ten, with k as a constant.
inline constexpr int raw_moment_count = 10;
template <class Sums, class Visit>
KERNOS_INLINE void for_each_moment(Sums& sums, const Visit& visit) {
  unroll<raw_moment_count>([&](auto k) {
    if constexpr (k == 0) visit(k, sums.excess_density);
    if constexpr (k >= 1 && k < 4) visit(k, sums.momentum[k - 1]);
    if constexpr (k >= 4 && k < 7) visit(k, sums.flux.normal[k - 4]);
    if constexpr (k >= 7) visit(k, sums.flux.shear[k - 7]);
  });
}

}  // namespace kernos::lbm
