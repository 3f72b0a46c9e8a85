// The metrics that sum a term of both points' coordinates over the axes.
#pragma once

#include "kernos/device/loops.hpp"
#include "kernos/pairs/metric.hpp"

namespace kernos::pairs {

// From one point to a run of `Count`. The last entry of each axis's array is that axis's weight.
template <class Real, int Count>
struct Termwise {
  using Run = std::array<Real, Count>;

  const Real* coordinates;
  std::int64_t stride;
  int dimensions;
  int point;
  int first;

  // Out of line, or every kernel would hold all of these metrics.
  KOKKOS_FUNCTION __attribute__((noinline)) static Run distances(const Termwise& pairs,
                                                                 MetricKind kind) {
    switch (kind) {
      case MetricKind::braycurtis: return pairs.bray_curtis();
      case MetricKind::canberra: return pairs.canberra();
      case MetricKind::hamming: return pairs.hamming();
      case MetricKind::jensenshannon: return pairs.jensen_shannon();
      case MetricKind::yule: return pairs.yule();
      default: return pairs.boolean(kind);
    }
  }

  template <std::size_t Terms>
  struct Sums {
    std::array<Run, Terms> of{};
    Real weight = 0;
  };

  // terms(u, v) gives what an axis adds to each of a pair's sums, before its weight.
  template <class Terms,
            std::size_t Size = std::tuple_size_v<std::invoke_result_t<Terms, Real, Real>>>
  KERNOS_INLINE Sums<Size> sum(const Terms& terms) const {
    Sums<Size> sums;
    for (int axis = 0; axis < dimensions; ++axis) {
      const Real* const values = coordinates + axis * stride;
      const Real own = values[point];
      const Real weight = values[stride - 1];
      sums.weight += weight;
      KERNOS_VECTORISE
      for (int k = 0; k < Count; ++k) {
        const std::array<Real, Size> added = terms(own, (values + first)[k]);
        unroll<Size>(
            [&](auto n) { sums.of[n][k] = multiply_add(weight, added[n], sums.of[n][k]); });
      }
      keep_rounds_apart();
    }
    return sums;
  }

  template <class Distance>
  KERNOS_INLINE static Run each(const Distance& distance) {
    Run run;  // NOLINT(*-member-init): written before read
    for (int k = 0; k < Count; ++k) run[k] = distance(k);
    return run;
  }

  KERNOS_INLINE Run bray_curtis() const {
    const auto sums = sum([](Real u, Real v) {
      return std::array{std::abs(u - v), std::abs(u + v)};
    });
    return each([&](int k) { return sums.of[0][k] / sums.of[1][k]; });
  }

  KERNOS_INLINE Run canberra() const {
    const auto terms = [](Real u, Real v) {
      const Real size = std::abs(u) + std::abs(v);
      return std::array{std::abs(u - v) / (size == 0 ? 1 : size)};
    };
    return sum(terms).of[0];
  }

  KERNOS_INLINE Run hamming() const {
    const auto sums = sum([](Real u, Real v) { return std::array{u != v ? Real{1} : 0}; });
    return each([&](int k) { return sums.of[0][k] / sums.weight; });
  }

  // A point that is no distribution has been prepared as -1.
  KOKKOS_FUNCTION __attribute__((noinline)) static Real divergence(Real u, Real v) {
    if (u < 0 || v < 0) return std::numeric_limits<Real>::infinity();
    const Real mean = (u + v) / 2;
    return (u == 0 ? 0 : u * std::log(u / mean)) + (v == 0 ? 0 : v * std::log(v / mean));
  }

  KERNOS_INLINE Run jensen_shannon() const {
    const auto sums = sum([](Real u, Real v) { return std::array{divergence(u, v)}; });
    return each([&](int k) { return sums.of[0][k] < 0 ? 0 : std::sqrt(sums.of[0][k] / 2); });
  }

  // From the weights of the axes on which both points are true, and just one of them.
  KERNOS_INLINE Run boolean(MetricKind kind) const {
    const auto sums = sum([](Real u, Real v) { return std::array{u * v, u + v - 2 * (u * v)}; });
    const Run& both = sums.of[0];
    const Run& one = sums.of[1];
    switch (kind) {
      case MetricKind::dice: return each([&](int k) { return one[k] / (2 * both[k] + one[k]); });
      case MetricKind::jaccard:
        return each([&](int k) { return one[k] / (one[k] == 0 ? 1 : both[k] + one[k]); });
      case MetricKind::rogerstanimoto:
        return each([&](int k) { return 2 * one[k] / (sums.weight + one[k]); });
      case MetricKind::russellrao:
        return each([&](int k) { return (sums.weight - both[k]) / sums.weight; });
      default: return each([&](int k) { return 2 * one[k] / (both[k] + 2 * one[k]); });
    }
  }

  KERNOS_INLINE Run yule() const {
    const auto sums = sum([](Real u, Real v) {
      return std::array{u * v, (1 - u) * (1 - v), u * (1 - v), (1 - u) * v};
    });
    return each([&](int k) {
      const Real crossed = sums.of[2][k] * sums.of[3][k];
      return 2 * crossed / (crossed == 0 ? 1 : sums.of[0][k] * sums.of[1][k] + crossed);
    });
  }
};

}  // namespace kernos::pairs
