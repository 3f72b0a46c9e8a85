// The space for any metric in any number of dimensions. Its points stay in memory.
#pragma once

#include "kernos/pairs/spaces.hpp"
#include "kernos/pairs/termwise.hpp"

namespace kernos::pairs {

template <class Value>
struct General {
  using Real = Value;
  using Point = int;
  template <int Count>
  using Run = int;
  static constexpr bool has_points_in_registers = false;

  const Real* coordinates;
  std::int64_t stride;
  int dimensions;
  Metric metric;
  BoxImages<Real> box;

  KERNOS_INLINE Point load(int index) const { return index; }

  template <int Count>
  KERNOS_INLINE int load_run(int first) const {
    return first;
  }

  KERNOS_INLINE Real distance(int a, int b) const { return distances<1>(a, b)[0]; }

  KERNOS_INLINE bool wraps() const { return box.lengths[0] + box.lengths[1] + box.lengths[2] > 0; }

  template <int Count>
  KERNOS_INLINE std::array<Real, Count> distances(int point, int first) const {
    if (metric.is_termwise()) {
      return Termwise<Real, Count>::distances({coordinates, stride, dimensions, point, first},
                                              metric.kind);
    }
    if (metric.kind == MetricKind::minkowski) return powered<Count>(point, first);
    return wraps() ? norms<Count, true, 1>({point}, first) : norms<Count, false, 1>({point}, first);
  }

  // Whether norms() measures without the cell's help.
  bool is_plain() const {
    return !wraps() && !metric.is_termwise() && metric.kind != MetricKind::minkowski;
  }

  // Folds add(k, total, difference) over the axes, from each of some points to a run. For several
  // points the run must begin at a multiple of its length, so that it takes fewer loads.
  template <int Count, bool Wraps, int Points, class Add>
  KERNOS_INLINE std::array<Real, Points * Count> fold(const std::array<int, Points>& points,
                                                      int first, const Add& add) const {
    std::array<Real, Points * Count> totals{};
    for (int axis = 0; axis < dimensions; ++axis) {
      const Real* const values = coordinates + axis * stride;
      const auto* const run = static_cast<const Real*>(
          __builtin_assume_aligned(values + first, Points > 1 ? 16 : sizeof(Real)));
      const BoxImages<Real> along{
          {axis == 0 ? box.lengths[0] : (axis == 1 ? box.lengths[1] : box.lengths[2])},
          {axis == 0 ? box.inverse_lengths[0]
                     : (axis == 1 ? box.inverse_lengths[1] : box.inverse_lengths[2])}};
      unroll<Points>([&](auto n) {
        const Real own = values[points[n]];
        KERNOS_VECTORISE
        for (int k = 0; k < Count; ++k) {
          Real& total = totals[n * Count + k];
          total = add(k, total, Wraps ? along.wrap(own - run[k], 0) : own - run[k]);
        }
      });
      keep_rounds_apart();
    }
    return totals;
  }

  template <int Count, bool Wraps, int Points>
  KERNOS_INLINE std::array<Real, Points * Count> largest(const std::array<int, Points>& points,
                                                         int first) const {
    return fold<Count, Wraps, Points>(points, first, [](int /*k*/, Real most, Real apart) {
      return std::abs(apart) > most ? std::abs(apart) : most;
    });
  }

  template <int Count, bool Wraps, int Points>
  KERNOS_INLINE std::array<Real, Points * Count> norms(const std::array<int, Points>& points,
                                                       int first) const {
    if (metric.kind == MetricKind::chebyshev) return largest<Count, Wraps, Points>(points, first);
    if (metric.kind == MetricKind::cityblock) {
      return fold<Count, Wraps, Points>(
          points, first, [](int /*k*/, Real sum, Real apart) { return sum + std::abs(apart); });
    }
    auto sums = fold<Count, Wraps, Points>(points, first, [](int /*k*/, Real sum, Real apart) {
      return multiply_add(apart, apart, sum);
    });
    if (metric.kind == MetricKind::euclidean) {
      for (Real& sum : sums) sum = std::sqrt(sum);
    } else if (metric.kind == MetricKind::angle) {
      for (Real& sum : sums) sum = angle_of(sum);
    } else if (metric.is_angular()) {
      for (Real& sum : sums) sum /= 2;
    }
    return sums;
  }

  // In units of the largest difference, so that no power overflows.
  template <int Count>
  KERNOS_INLINE std::array<Real, Count> powered(int point, int first) const {
    const auto power = static_cast<Real>(metric.power);
    const auto units = wraps() ? largest<Count, true, 1>({point}, first)
                               : largest<Count, false, 1>({point}, first);
    auto result = fold<Count, true, 1>({point}, first, [&](int k, Real sum, Real apart) {
      return apart == 0 ? sum : sum + raised(std::abs(apart) / units[k], power);
    });
    for (int k = 0; k < Count; ++k)
      result[k] = units[k] * (std::isinf(units[k]) ? 1 : raised(result[k], 1 / power));
    return result;
  }

  // Out of line, because a GPU's asin and pow are long and each kernel would hold dozens.
  KOKKOS_FUNCTION __attribute__((noinline)) static Real angle_of(Real square) {
    return degrees_apart(square);
  }
  KOKKOS_FUNCTION __attribute__((noinline)) static Real raised(Real base, Real power) {
    return std::pow(base, power);
  }
};

}  // namespace kernos::pairs
