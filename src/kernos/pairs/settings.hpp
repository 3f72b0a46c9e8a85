// How distances are measured, and between which points.
#pragma once

#include "kernos/core/errors.hpp"
#include "kernos/core/precision.hpp"
#include "kernos/pairs/exclusions.hpp"
#include "kernos/pairs/lattice.hpp"
#include "kernos/pairs/metric.hpp"
#include "kernos/pairs/triangle.hpp"

namespace kernos::pairs {

struct Sample {
  Points points;
  Lattice lattice{};  // up to 3D, for plain norms; tilted for the Euclidean one only
  std::optional<std::int64_t> first_set{};  // its size, when pairs run from it to the other points
  std::vector<std::uint8_t> species{};
  AxisMap map{};                  // from map_axes(), for weights and for a standardised metric
  std::vector<double> weights{};  // of the points; empty if all are 1
  Exclusions exclusions{};

  PairSet pairs() const {
    return first_set ? PairSet::between(*first_set, points.size()) : PairSet::within(points.size());
  }

  AxisView axes(const Metric& metric) const {
    return AxisView::of(metric, points.dimensions, map,
                        [](const std::vector<double>& numbers) { return numbers.data(); });
  }
};

// Points where a program holds them: one after the other, on the host or the device.
struct HeldPoints {
  struct Set {
    const void* coordinates;
    std::int64_t count;
  };

  Precision precision;
  int dimensions;
  Set first;
  std::optional<Set> second{};  // pairs then run from the first set to it

  PairSet pairs() const {
    return second ? PairSet::between(first.count, first.count + second->count)
                  : PairSet::within(first.count);
  }
};

// How far a search goes. Beyond half a period, a pair may have several images within it. They all
// count if asked for, and if the metric is Euclidean; an exclusion then holds for the nearest one.
struct Reach {
  double distance;
  bool counts_images;

  // Implicit, because the nearest image is the usual one.
  Reach(double length, bool every_image = false) : distance(length), counts_images(every_image) {}

  // Throws an InputError if they are more than any job could mean.
  bool has_images(const Lattice& lattice, const Metric& metric) const {
    if (!counts_images || metric.kind != MetricKind::euclidean || distance < lattice.unique_range())
      return false;
    if (lattice.images_within(distance) > 1e6)
      throw InputError(
          "the range or cutoff holds over a million images of the cell; check its unit");
    return true;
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

}  // namespace kernos::pairs
