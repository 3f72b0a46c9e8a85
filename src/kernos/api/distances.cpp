#include "kernos/api/distances.hpp"

#include "kernos/api/checks.hpp"
#include "kernos/core/errors.hpp"

namespace kernos {

template <class Value>
void pair_distances(const pairs::Sample& sample, Value* condensed, const pairs::Metric& metric) {
  const Points& points = sample.points;
  if (points.dimensions < 1 || std::ssize(points.coordinates) % points.dimensions != 0 ||
      points.size() > pairs::most_points) {
    throw InputError("there must be the same number of coordinates, 1 or more, for each point");
  }
  const auto bad =
      std::ranges::find_if(points.coordinates, [](double x) { return !std::isfinite(x); });
  if (bad != points.coordinates.end()) {
    throw InputError("point " +
                     std::to_string((bad - points.coordinates.begin()) / points.dimensions) +
                     ", counted from 0, is not finite");
  }
  const pairs::PairSet all = sample.pairs();
  if (all.size() == 0) return;
  constexpr std::int64_t pairs_in_a_band = 1 << 24;
  check_memory(static_cast<double>(8 * (pairs_in_a_band + 3 * std::ssize(points.coordinates))));
  const auto solver =
      pairs::make_solver(sizeof(Value) == 4 ? Precision::float32 : Precision::float64, metric);
  solver->load(sample);
  for (pairs::Band band; band.last < all.rows;) {
    band = all.band_from(band.last, pairs_in_a_band);
    solver->compute_matrix(all, band);
    solver->read_matrix(condensed + all.row_start(band.first));
  }
}

template void pair_distances(const pairs::Sample&, float*, const pairs::Metric&);
template void pair_distances(const pairs::Sample&, double*, const pairs::Metric&);

}  // namespace kernos
