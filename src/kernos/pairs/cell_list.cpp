#include "kernos/pairs/cell_list.hpp"

#include "kernos/device/scan.hpp"

namespace kernos::pairs {
namespace {

template <class Real>
KERNOS_INLINE OwnCell own_cell_of(const CellGrid& grid, const Real* point, std::int64_t stride) {
  // Up to here a double resolves far less than the cells' margin. Points beyond share a cell.
  constexpr double furthest = 0x1p40;
  Vector3 chosen{};
  unroll<3>([&](auto k) { chosen[k] = static_cast<double>(point[grid.coordinates[k] * stride]); });
  std::int64_t bucket = 0;
  unsigned faces = 0;
  std::array<std::uint8_t, 3> inside{};
  unroll<3>([&](auto k) {
    const CellAxis& axis = grid.axes[k];
    const double position = std::min(std::max(dot(chosen, axis.direction), -furthest), +furthest);
    auto index = static_cast<std::int64_t>(std::floor(position));
    inside[k] = static_cast<std::uint8_t>(std::min(256 * (position - std::floor(position)), 255.0));
    if (axis.period > 0) {
      const int rim = k == 0 ? grid.slices : 1;
      index %= axis.period;
      if (index < 0) index += axis.period;
      faces |= ((index < rim ? 1U : 0U) | (index >= axis.period - rim ? 2U : 0U)) << (2 * k);
    }
    bucket += index % grid.buckets * axis.stride;
  });
  bucket %= grid.buckets;
  return {static_cast<int>(bucket < 0 ? bucket + grid.buckets : bucket),
          static_cast<std::uint8_t>(faces), inside};
}

}  // namespace

template <class Real>
void sort_into_cells(const Sample& sample, const DevicePoints<Real>& points, double range,
                     CellList<Real>& cells) {
  const CellGrid grid =
      plan_cells(sample, points.metric, range,
                 static_cast<double>(std::numeric_limits<Real>::epsilon()), points.count());
  const bool has_species = !sample.species.empty();
  const int count = points.count();
  cells.range = range;
  cells.grid = grid;
  cells.sorted = {points.metric,     points.lattice,           points.pairs,
                  points.dimensions, cells.sorted.coordinates, cells.sorted.species,
                  points.weights,    points.exclusions};
  cells.sorted.make_room(has_species);
  reserve(cells.starts, "kernos::pairs::bucket_starts", grid.buckets + 1);
  reserve(cells.numbers, "kernos::pairs::numbers", points.stride());
  reserve(cells.places, "kernos::pairs::places", count);
  reserve(cells.own_cells, "kernos::pairs::own_cells", count);

  const Array<int> starts(cells.starts.data(), grid.buckets + 1);
  const Real* const coordinates = points.coordinates.data();
  const std::int64_t stride = points.stride();
  int* const places = cells.places.data();
  fill(starts, 0);
  for_each_index(
      "kernos::pairs::count_buckets", count, KOKKOS_LAMBDA(std::int64_t k) {
        places[k] = grid.buckets == 1
                        ? static_cast<int>(k)
                        : Kokkos::atomic_fetch_add(
                              &starts(own_cell_of(grid, coordinates + k, stride).bucket), 1);
      });
  if (grid.buckets == 1) copy_to_device(&count, 1, starts);
  exclusive_scan(starts);

  int* const numbers = cells.numbers.data();
  for_each_index(
      "kernos::pairs::place_points", stride, KOKKOS_LAMBDA(std::int64_t k) {
        if (k < count) places[k] += starts(own_cell_of(grid, coordinates + k, stride).bucket);
        numbers[k < count ? places[k] : k] = static_cast<int>(k);
      });

  Real* const sorted = cells.sorted.coordinates.data();
  OwnCell* const own_cells = cells.own_cells.data();
  const int stored_axes = points.stored_axes();
  const std::uint8_t* const species = points.species.data();
  std::uint8_t* const sorted_species = cells.sorted.species.data();
  for_each_index(
      "kernos::pairs::gather_points", stride, KOKKOS_LAMBDA(std::int64_t k) {
        for (int axis = 0; axis < stored_axes; ++axis)
          sorted[axis * stride + k] = coordinates[axis * stride + numbers[k]];
        if (has_species) sorted_species[k] = species[numbers[k]];
        if (k < count) own_cells[k] = own_cell_of(grid, sorted + k, stride);
      });
}

template void sort_into_cells(const Sample&, const DevicePoints<float>&, double, CellList<float>&);
template void sort_into_cells(const Sample&, const DevicePoints<double>&, double,
                              CellList<double>&);

}  // namespace kernos::pairs
