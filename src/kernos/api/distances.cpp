#include "kernos/api/distances.hpp"

#include "kernos/api/checks.hpp"
#include "kernos/core/errors.hpp"

namespace kernos {
namespace {

// When they pass a buffer on their way to the host.
constexpr std::int64_t pairs_in_a_band = 1 << 24;

bool write_bands(pairs::Solver& solver, const pairs::PairSet& all, int dimensions,
                 Precision precision, void* target, const Watcher& watcher) {
  // Some tenths of a second with the slowest metric.
  const std::int64_t terms = std::int64_t{1} << (backend_is_gpu() ? 34 : 26);
  const std::int64_t most =
      std::min(terms / dimensions, is_on_device(target) ? terms : pairs_in_a_band);
  for (pairs::Band band; band.last < all.rows;) {
    if (watcher && !watcher({all.row_start(band.last), all.size()})) return false;
    band = all.band_from(band.last, most);
    // The kernel is fastest on whole strips of rows.
    band.last = std::min<std::int64_t>(divide_up<std::int64_t>(band.last, 16) * 16, all.rows);
    solver.write_matrix(
        all, band,
        static_cast<std::byte*>(target) + all.row_start(band.first) * bytes_of(precision));
  }
  return true;
}

// The first so many of each set.
template <class Value>
Points on_host(const pairs::HeldPoints& held, std::int64_t most) {
  Points points{held.dimensions, {}};
  wait_for_device();
  for (const auto& set : {held.first, held.second.value_or(pairs::HeldPoints::Set{})}) {
    std::vector<Value> values(std::min(set.count, most) * held.dimensions);
    if (values.empty()) continue;
    copy_beside_kernels(set.coordinates, std::ssize(values) * sizeof(Value), values.data());
    points.coordinates.insert(points.coordinates.end(), values.begin(), values.end());
  }
  return points;
}

pairs::AxisMap map_for(const pairs::HeldPoints& held, const pairs::Metric& metric,
                       const pairs::MetricArguments& arguments) {
  if (arguments.weights.empty() && !metric.is_standardised()) return {};
  const std::int64_t most = needs_all_points(metric, arguments) ? pairs::most_points : 9;
  return map_axes(metric, arguments,
                  held.precision == Precision::float32 ? on_host<float>(held, most)
                                                       : on_host<double>(held, most));
}

}  // namespace

bool DistanceMatrix::write(const pairs::HeldPoints& held, const pairs::Metric& metric,
                           const pairs::MetricArguments& arguments, void* target,
                           const Watcher& watcher) {
  const std::int64_t count = held.first.count + (held.second ? held.second->count : 0);
  if (held.dimensions < 1 || count > pairs::most_points)
    throw InputError("there must be 0 to 2 billion points, in 1 dimension or more");
  if (!(metric.power > 0) || std::isinf(metric.power)) throw InputError("p must be above 0");
  if (held.pairs().size() == 0) return true;
  const pairs::AxisMap map = map_for(held, metric, arguments);
  const bool is_small = count * held.dimensions < 1 << 22;
  if (!is_small) check_memory(16 * static_cast<double>(count * std::max(held.dimensions, 3)));
  std::unique_ptr<pairs::Solver> solver = std::move(solver_);
  if (!solver || made_for_ != std::pair(held.precision, metric))
    solver = pairs::make_solver(held.precision, metric);
  solver->load(held, map);
  const bool is_whole =
      write_bands(*solver, held.pairs(), held.dimensions, held.precision, target, watcher);
  made_for_ = {held.precision, metric};
  if (is_small && (is_on_device(target) || held.pairs().size() < 1 << 22))
    solver_ = std::move(solver);
  return is_whole;
}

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
  check_memory(static_cast<double>(8 * (pairs_in_a_band + 3 * std::ssize(points.coordinates))));
  const Precision precision = sizeof(Value) == 4 ? Precision::float32 : Precision::float64;
  const auto solver = pairs::make_solver(precision, metric);
  solver->load(sample);
  write_bands(*solver, all, points.dimensions, precision, condensed, {});
}

template void pair_distances(const pairs::Sample&, float*, const pairs::Metric&);
template void pair_distances(const pairs::Sample&, double*, const pairs::Metric&);

}  // namespace kernos
