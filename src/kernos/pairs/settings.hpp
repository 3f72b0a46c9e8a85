// How distances are measured, and between which points.
#pragma once

#include "kernos/core/portable.hpp"
#include "kernos/pairs/lattice.hpp"
#include "kernos/pairs/triangle.hpp"

namespace kernos::pairs {

// As in SciPy. The last two are half the squared distance between unit vectors.
enum class MetricKind {
  euclidean,
  sqeuclidean,
  cityblock,
  chebyshev,
  minkowski,
  cosine,
  correlation
};

struct Metric {
  MetricKind kind = MetricKind::euclidean;
  double power = 2;  // Minkowski's

  constexpr bool is_angular() const { return kind >= MetricKind::cosine; }

  // How far apart two points at that distance can be along one axis.
  double reach_of(double distance) const {
    if (is_angular()) return std::sqrt(2 * distance);
    return kind == MetricKind::sqeuclidean ? std::sqrt(distance) : distance;
  }
};

struct Sample {
  Points points;
  Lattice lattice{};  // tilted for the Euclidean metric only; none for angular ones or above 3D
  std::optional<std::int64_t> first_set{};  // its size, when pairs run from it to the other points
  std::vector<std::uint8_t> species{};

  PairSet pairs() const {
    return first_set ? PairSet::between(*first_set, points.size()) : PairSet::within(points.size());
  }
};

// Equal bins from `low` up to, but not including, `high`.
struct Bins {
  int count = 1;
  double low = 0;
  double high = 1;
  int species = 1;  // above 1, each pair of species has a histogram

  // As NumPy's linspace has them.
  constexpr double edge(int index) const {
    return index >= count ? high : index * ((high - low) / count) + low;
  }

  // Each histogram has a slot for what lies below `low`, and then its bins.
  constexpr int slots() const { return count + 1; }
  constexpr int size() const { return slots() * species * (species + 1) / 2; }
  static constexpr int histogram_of(int a, int b) {
    return a > b ? a * (a + 1) / 2 + b : b * (b + 1) / 2 + a;
  }
};

// Takes a point to unit length, for an angular metric.
struct Normalisation {
  double mean = 0;
  double length = 0;

  KERNOS_INLINE Normalisation(const double* point, int dimensions, MetricKind kind) {
    for (int k = 0; k < dimensions && kind == MetricKind::correlation; ++k)
      mean += point[k] - point[0];
    if (kind == MetricKind::correlation) mean = point[0] + mean / dimensions;
    for (int k = 0; k < dimensions; ++k) length += (point[k] - mean) * (point[k] - mean);
    length = std::sqrt(length);
  }

  KERNOS_INLINE double operator()(double coordinate) const { return (coordinate - mean) / length; }
};

}  // namespace kernos::pairs
