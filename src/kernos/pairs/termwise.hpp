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
  KOKKOS_FUNCTION __attribute__((noinline)) static Run distances(Termwise pairs, MetricKind kind) {
    switch (kind) {
      case MetricKind::braycurtis: return pairs.bray_curtis();
      case MetricKind::canberra: return pairs.canberra();
      case MetricKind::hamming: return pairs.hamming();
      case MetricKind::jensenshannon: return pairs.jensen_shannon();
      default: return pairs.boolean(kind);
    }
  }

  struct Sums {
    Run first{}, second{};
    Real own = 0;  // of the point's weighted coordinates
    Real weight = 0;
  };

  // terms(u, v) gives what a pair adds to its two sums, before the weight.
  template <class Terms>
  KERNOS_INLINE Sums sum(const Terms& terms) const {
    Sums sums;
    for (int axis = 0; axis < dimensions; ++axis) {
      const Real* const values = coordinates + axis * stride;
      const Real own = values[point];
      const Real weight = values[stride - 1];
      sums.own = multiply_add(weight, own, sums.own);
      sums.weight += weight;
      KERNOS_VECTORISE
      for (int k = 0; k < Count; ++k) {
        const std::array<Real, 2> added = terms(own, (values + first)[k]);
        sums.first[k] = multiply_add(weight, added[0], sums.first[k]);
        sums.second[k] = multiply_add(weight, added[1], sums.second[k]);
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
    const Sums sums = sum([](Real u, Real v) {
      return std::array{std::abs(u - v), std::abs(u + v)};
    });
    return each([&](int k) { return sums.first[k] / sums.second[k]; });
  }

  KERNOS_INLINE Run canberra() const {
    const auto terms = [](Real u, Real v) {
      const Real size = std::abs(u) + std::abs(v);
      return std::array<Real, 2>{std::abs(u - v) / (size == 0 ? 1 : size)};
    };
    return sum(terms).first;
  }

  KERNOS_INLINE Run hamming() const {
    const Sums sums = sum([](Real u, Real v) { return std::array<Real, 2>{u != v ? Real{1} : 0}; });
    return each([&](int k) { return sums.first[k] / sums.weight; });
  }

  // A point that is no distribution has been prepared as -1.
  KOKKOS_FUNCTION __attribute__((noinline)) static Real divergence(Real u, Real v) {
    if (u < 0 || v < 0) return std::numeric_limits<Real>::infinity();
    const Real mean = (u + v) / 2;
    return (u == 0 ? 0 : u * std::log(u / mean)) + (v == 0 ? 0 : v * std::log(v / mean));
  }

  KERNOS_INLINE Run jensen_shannon() const {
    const Sums sums = sum([](Real u, Real v) { return std::array<Real, 2>{divergence(u, v)}; });
    return each([&](int k) { return sums.first[k] < 0 ? 0 : std::sqrt(sums.first[k] / 2); });
  }

  KERNOS_INLINE Run boolean(MetricKind kind) const {
    const Sums sums = sum([](Real u, Real v) { return std::array{u * v, v}; });
    // The weights of the axes on which both points are true, only one of them, or either one.
    const Run& both = sums.first;
    const auto only_own = [&](int k) { return sums.own - both[k]; };
    const auto only_other = [&](int k) { return sums.second[k] - both[k]; };
    const Run one = each([&](int k) { return only_own(k) + only_other(k); });
    const auto either = [&](int k) { return one[k] + both[k]; };
    switch (kind) {
      case MetricKind::dice: return each([&](int k) { return one[k] / (either(k) + both[k]); });
      case MetricKind::jaccard:
        return each([&](int k) { return one[k] / (either(k) == 0 ? 1 : either(k)); });
      case MetricKind::rogerstanimoto:
        return each([&](int k) { return 2 * one[k] / (sums.weight + one[k]); });
      case MetricKind::russellrao:
        return each([&](int k) { return (sums.weight - both[k]) / sums.weight; });
      case MetricKind::sokalsneath:
        return each([&](int k) { return 2 * one[k] / (either(k) + one[k]); });
      default:
        return each([&](int k) {
          const Real crossed = only_own(k) * only_other(k);
          const Real agreed = both[k] * std::max(sums.weight - either(k), Real{0});
          return 2 * crossed / (crossed == 0 ? 1 : agreed + crossed);
        });
    }
  }
};

}  // namespace kernos::pairs
