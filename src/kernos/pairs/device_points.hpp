// A sample in the device's memory, and the choice of the space that measures it.
#pragma once

#include "kernos/core/vector.hpp"
#include "kernos/device/array.hpp"
#include "kernos/pairs/general_space.hpp"

namespace kernos::pairs {

template <class Real>
struct DevicePoints {
  Metric metric;
  Lattice lattice;
  PairSet pairs{};
  int dimensions = 3;
  Array<Real> coordinates;
  Array<std::uint8_t> species;
  const double* weights = nullptr;  // these two by the sample's numbers, also once sorted
  ExclusionView exclusions{};

  int count() const { return pairs.points; }
  int stored_axes() const { return std::max(dimensions, 3); }
  // An odd multiple, or a point's coordinates could all meet in a few sets of the cache.
  std::int64_t stride() const {
    return (divide_up<std::int64_t>(count() + longest_run, 32) | 1) * 32;
  }

  void make_room(bool has_species) {
    reserve(coordinates, "kernos::pairs::points", stored_axes() * stride());
    if (has_species) reserve(species, "kernos::pairs::species", stride());
  }
};

template <class Real>
Triple<Real> rounded(const Vector3& vector) {
  return {static_cast<Real>(vector[0]), static_cast<Real>(vector[1]), static_cast<Real>(vector[2])};
}

template <class Real>
BoxImages<Real> box_images(const Vector3& lengths) {
  BoxImages<Real> box{rounded<Real>(lengths)};
  for (int k = 0; k < 3; ++k)
    box.inverse_lengths[k] = box.lengths[k] > 0 ? static_cast<Real>(1 / lengths[k]) : 0;
  return box;
}

template <class Real, bool Searches>
TiltedImages<Real, Searches> tilted_images(const Lattice& lattice) {
  TiltedImages<Real, Searches> images;
  std::array<Vector3, 3> periods{};
  for (int k = 0; k < lattice.rank; ++k) {
    periods[k] = lattice.basis[k];
    images.periods[k] = rounded<Real>(periods[k]);
    images.duals[k] = rounded<Real>(lattice.duals[k]);
  }
  for (int k = 0; k < 13; ++k) {
    const Index3 counts = Box{{-1, -1, -1}, {2, 2, 2}}.cell_at(k);
    Vector3 shift{};
    for (int axis = 0; axis < 3; ++axis)
      shift = plus(shift, times(periods[axis], static_cast<double>(counts[axis])));
    images.shifts[k] = rounded<Real>(shift);
  }
  return images;
}

// Calls use(space). Distances beyond `range` may come out too long.
template <class Real, class Use>
auto with_space(const DevicePoints<Real>& points, const Use& use,
                double range = std::numeric_limits<double>::infinity()) {
  const Lattice& lattice = points.lattice;
  const Real* const coordinates = points.coordinates.data();
  const auto use_spatial = [&]<class Images>(const Images& images) {
    return use(Spatial<Real, Images>{coordinates, points.stride(), images});
  };
  const std::optional<Vector3> lengths = lattice.box_lengths();
  if (!lengths) {
    for (int k = 0; k < lattice.rank; ++k) {
      if (range > 0.499 * lattice.width(k)) return use_spatial(tilted_images<Real, true>(lattice));
    }
    return use_spatial(tilted_images<Real, false>(lattice));
  }
  const BoxImages<Real> box = box_images<Real>(*lengths);
  if (points.dimensions > 3 || points.metric.kind != MetricKind::euclidean)
    return use(General<Real>{coordinates, points.stride(), points.dimensions, points.metric, box});
  return lattice.rank > 0 ? use_spatial(box) : use_spatial(NoImages<Real>{});
}

}  // namespace kernos::pairs
