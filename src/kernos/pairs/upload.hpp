// Brings points to the device, and prepares them for their metric.
#pragma once

#include "kernos/core/errors.hpp"
#include "kernos/pairs/device_points.hpp"
#include "kernos/pairs/spread.hpp"

namespace kernos::pairs {

// The given points come in two sets, and are wrapped into `lattice`. `points` must know its pairs
// and dimensions.
template <class Value, class Real>
void prepare(const Value* first_set, const Value* second_set, const AxisView& axes,
             const Lattice& lattice, const DevicePoints<Real>& points) {
  const std::int64_t count = points.count();
  const std::int64_t rows = points.pairs.rows;
  const std::int64_t stride = points.stride();
  const int stored_axes = points.stored_axes();
  Real* const coordinates = points.coordinates.data();
  for_each_index(
      "kernos::pairs::prepare", stride, KOKKOS_LAMBDA(std::int64_t k) {
        if (k >= count) {
          const bool holds_weights = k == stride - 1 && axes.metric.is_termwise();
          for (int axis = 0; axis < stored_axes; ++axis) {
            coordinates[axis * stride + k] =
                holds_weights && axis < axes.dimensions ? static_cast<Real>(axes.weight(axis)) : 0;
          }
          return;
        }
        const PreparedPoint point(
            k < rows ? first_set + k * axes.dimensions : second_set + (k - rows) * axes.dimensions,
            axes);
        Vector3 first{};
        for (int axis = 0; axis < std::min(axes.dimensions, 3); ++axis) first[axis] = point[axis];
        for (int axis = 0; axis < lattice.rank; ++axis)
          first =
              minus(first, times(lattice.basis[axis], std::round(dot(first, lattice.duals[axis]))));
        for (int axis = 0; axis < stored_axes; ++axis)
          coordinates[axis * stride + k] = static_cast<Real>(axis < 3 ? first[axis] : point[axis]);
      });
}

template <class Real>
class Uploader {
 public:
  explicit Uploader(const Metric& metric) : metric_(metric) {}

  // Single precision has no digits to spend on the distance from the origin, or on whole periods.
  void upload(const Sample& sample, DevicePoints<Real>& points) {
    const bool moves = std::is_same_v<Real, float> && metric_.ignores_origin();
    AxisMap map = sample.map;
    if (moves && map.centre.empty()) map.centre = medians_of(sample.points);
    const std::int64_t size = std::ssize(sample.points.coordinates);
    points.lattice = sample.lattice;
    const AxisView axes = make_room(sample.pairs(), sample.points.dimensions, map, size, points);
    copy_to_device(sample.points.coordinates.data(), size, scratch_);
    const double* const given = scratch_.data();
    prepare(given, given + std::int64_t{points.pairs.rows} * points.dimensions, axes,
            moves ? sample.lattice : Lattice{}, points);
    points.weights = kept(sample.weights, weights_);
    const Exclusions& left_out = sample.exclusions;
    points.exclusions = {kept(left_out.groups, groups_), kept(left_out.bond_starts, bond_starts_),
                         kept(left_out.bonded, bonded_)};
    if (sample.species.empty()) return;
    points.make_room(true);
    fill(points.species, 0);
    copy_to_device(sample.species.data(), points.count(), points.species);
  }

  // These are in the solver's precision already, so centring them would save nothing.
  void upload(const HeldPoints& held, const AxisMap& map, const Lattice& lattice,
              DevicePoints<Real>& points) {
    const std::array sets{held.first, held.second.value_or(HeldPoints::Set{})};
    const auto size_to_copy = [&](const HeldPoints::Set& set) {
      return set.count == 0 || is_on_device(set.coordinates) ? 0 : set.count * held.dimensions;
    };
    points.lattice = lattice;
    points.weights = nullptr;
    points.exclusions = {};
    const AxisView axes = make_room(held.pairs(), held.dimensions, map,
                                    size_to_copy(sets[0]) + size_to_copy(sets[1]), points);
    auto* next = reinterpret_cast<Real*>(scratch_.data());
    const auto on_device = [&](const HeldPoints::Set& set) -> const Real* {
      const auto* const given = static_cast<const Real*>(set.coordinates);
      const std::int64_t size = size_to_copy(set);
      if (size == 0) return given;
      copy_to_device(given, size, Array<Real>(next, size));
      return std::exchange(next, next + size);
    };
    const Real* const first_set = on_device(sets[0]);
    // The program's own kernels may still be writing them.
    wait_for_device();
    prepare(first_set, on_device(sets[1]), axes, std::is_same_v<Real, float> ? lattice : Lattice{},
            points);
  }

 private:
  // Null for an empty list.
  template <class Value>
  static const Value* kept(const std::vector<Value>& values, Array<Value>& array) {
    if (values.empty()) return nullptr;
    reserve(array, "kernos::pairs::point_properties", std::ssize(values));
    copy_to_device(values.data(), std::ssize(values), array);
    return array.data();
  }

  // The map goes into the scratch array, behind `size` entries for the given points.
  AxisView make_room(const PairSet& pairs, int dimensions, const AxisMap& map, std::int64_t size,
                     DevicePoints<Real>& points) {
    if (metric_.is_standardised() && map.factors.empty())
      throw InputError("a standardised metric needs the sample's map, from map_axes()");
    points.metric = metric_.is_standardised() ? Metric{} : metric_;
    points.pairs = pairs;
    points.dimensions = dimensions;
    points.make_room(false);
    reserve(scratch_, "kernos::pairs::given_points",
            size + std::ssize(map.centre) + std::ssize(map.weights) + std::ssize(map.factors));
    double* next = scratch_.data() + size;
    return AxisView::of(metric_, dimensions, map, [&](const std::vector<double>& numbers) {
      copy_to_device(numbers.data(), std::ssize(numbers), Array<double>(next, numbers.size()));
      return std::exchange(next, next + numbers.size());
    });
  }

  Metric metric_;
  Array<double> scratch_, weights_;
  Array<int> groups_, bond_starts_, bonded_;
};

}  // namespace kernos::pairs
