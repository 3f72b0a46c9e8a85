#include "kernos/api/distances.hpp"

#include "bindings.hpp"

namespace kernos::python {
namespace {

using Numbers = std::vector<double>;

// All arrays have the target's precision.
void write_distances(DistanceMatrix& matrix, const Source& first,
                     const std::optional<Source>& second, const std::string& metric, double power,
                     Numbers weights, Numbers variances, Numbers inverse_covariance,
                     const Target& target, Watch& watch) {
  const pairs::HeldPoints held = held_points(first, second);
  const nb::gil_scoped_release unlocked;
  matrix.write(held, {pairs::metric_named(metric), power},
               {std::move(weights), std::move(variances), std::move(inverse_covariance)},
               target.data(), [&](const Progress& progress) { return watch.see(progress); });
}

}  // namespace

pairs::HeldPoints held_points(const Source& first, const std::optional<Source>& second) {
  const auto set_of = [](const Source& points) {
    return pairs::HeldPoints::Set{points.data(), static_cast<std::int64_t>(points.shape(0))};
  };
  return {is_single(first) ? Precision::float32 : Precision::float64,
          static_cast<int>(first.shape(1)), set_of(first),
          second ? std::optional(set_of(*second)) : std::nullopt};
}

void bind_distances(nb::module_& module) {
  nb::class_<DistanceMatrix>(module, "DistanceMatrix")
      .def(nb::init<>())
      .def("write", write_distances, "first"_a, "second"_a.none(), "metric"_a, "power"_a,
           "weights"_a, "variances"_a, "inverse_covariance"_a, "target"_a.noconvert(), "watch"_a)
      .def("close", [](DistanceMatrix& matrix) { matrix = {}; });
}

}  // namespace kernos::python
