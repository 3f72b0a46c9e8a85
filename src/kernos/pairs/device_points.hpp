// A sample in the device's memory, and the choice of the space that measures it.
#pragma once

#include "kernos/core/vector.hpp"
#include "kernos/device/array.hpp"
#include "kernos/pairs/spaces.hpp"
#include "kernos/pairs/spread.hpp"

namespace kernos::pairs {

template <class Real>
struct DevicePoints {
  Metric metric;
  Lattice lattice;
  PairSet pairs{};
  int dimensions = 3;
  Array<Real> coordinates;
  Array<std::uint8_t> species;

  int count() const { return pairs.points; }
  int stored_axes() const { return std::max(dimensions, 3); }
  std::int64_t stride() const { return divide_up<std::int64_t>(count() + longest_run, 32) * 32; }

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

// Single precision has no digits to spend on the distance from the origin, or on whole periods.
template <class Real>
void upload(const Sample& sample, DevicePoints<Real>& points, Array<double>& scratch) {
  const int dimensions = points.dimensions = sample.points.dimensions;
  points.lattice = sample.lattice;
  points.pairs = sample.pairs();
  points.make_room(!sample.species.empty());
  if (!sample.species.empty()) {
    fill(points.species, 0);
    copy_to_device(sample.species.data(), points.count(), points.species);
  }

  const Metric metric = points.metric;
  const bool moves = std::is_same_v<Real, float> && !metric.is_angular();
  std::vector<double> medians(dimensions);
  for (int axis = 0; axis < dimensions && moves; ++axis)
    medians[axis] = spread_of(sample.points, [axis](const double* at) { return at[axis]; }).median;
  const std::int64_t size = std::ssize(sample.points.coordinates);
  reserve(scratch, "kernos::pairs::given_points", size + dimensions);
  copy_to_device(sample.points.coordinates.data(), size, scratch);
  copy_to_device(medians.data(), dimensions, Array<double>(scratch.data() + size, dimensions));

  const double* const given = scratch.data();
  const Lattice lattice = moves ? sample.lattice : Lattice{};
  const std::int64_t count = points.count();
  const std::int64_t stride = points.stride();
  const int stored_axes = points.stored_axes();
  Real* const coordinates = points.coordinates.data();
  for_each_index(
      "kernos::pairs::upload", stride, KOKKOS_LAMBDA(std::int64_t k) {
        const int known = k < count ? dimensions : 0;
        const double* const point = given + std::min(k, count) * dimensions;
        const auto centred = [&](int axis) {
          return axis < known ? point[axis] - given[size + axis] : 0;
        };
        Vector3 first{centred(0), centred(1), centred(2)};
        for (int axis = 0; axis < lattice.rank; ++axis)
          first =
              minus(first, times(lattice.basis[axis], std::round(dot(first, lattice.duals[axis]))));
        const bool normalises = metric.is_angular() && known > 0;
        const Normalisation normalised(point, normalises ? known : 0,
                                       normalises ? metric.kind : MetricKind::cosine);
        for (int axis = 0; axis < stored_axes; ++axis) {
          double value = axis < 3 ? first[axis] : centred(axis);
          if (normalises && axis < known) value = normalised(value);
          coordinates[axis * stride + k] = static_cast<Real>(value);
        }
      });
}

}  // namespace kernos::pairs
