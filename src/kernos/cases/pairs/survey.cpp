#include "kernos/cases/pairs/survey.hpp"

#include <fmt/format.h>

#include <bit>

#include "kernos/core/hash.hpp"

namespace kernos::pairs {
namespace {

std::vector<double> widths_of(const Points& points) {
  const int dimensions = points.dimensions;
  if (points.size() == 0) return {0};
  std::vector<double> low(points.coordinates.begin(), points.coordinates.begin() + dimensions);
  std::vector<double> high = low;
  for (std::int64_t k = 1, count = points.size(); k < count; ++k) {
    for (int axis = 0; axis < dimensions; ++axis) {
      low[axis] = std::min(low[axis], points.at(k, axis));
      high[axis] = std::max(high[axis], points.at(k, axis));
    }
  }
  std::ranges::transform(high, low, high.begin(), std::minus{});
  return high;
}

// Across a box of those widths.
double diagonal_of(const std::vector<double>& widths, const Metric& metric) {
  const double widest = std::ranges::max(widths);
  if (metric.is_angular()) return 2;
  if (widest == 0 || metric.kind == MetricKind::chebyshev) return widest;
  const double power = metric.kind == MetricKind::cityblock ? 1 : metric.power;
  double sum = 0;
  for (const double width : widths) sum += std::pow(width / widest, power);
  const double length = widest * std::pow(sum, 1 / power);
  return metric.kind == MetricKind::sqeuclidean ? length * length : length;
}

// Whether squared distances neither overflow nor vanish.
bool is_representable(double width, Precision precision) {
  const bool single = precision == Precision::float32;
  return width == 0 || (width > (single ? 1e-11 : 1e-137) && width < (single ? 1e19 : 1e154));
}

void refuse_directionless(const deck::Deck& deck, const SampleSource& source,
                          const Metric& metric) {
  const Points& points = source.sample().points;
  for (std::int64_t k = 0, count = points.size(); k < count; ++k) {
    const double length =
        Normalisation(&points.coordinates[k * points.dimensions], points.dimensions, metric.kind)
            .length;
    if (length > 0 && std::isfinite(length)) continue;
    const std::int64_t first_set = source.sample().first_set.value_or(count);
    deck.refuse(
        "pairs.metric",
        fmt::format("has no value for point {} (from 0) of {}, which has no direction; remove it",
                    k < first_set ? k : k - first_set,
                    k < first_set ? source.place() : "the second set"));
  }
}

std::uint64_t fingerprint_of(const SampleSource& source) {
  std::uint64_t sum = 0;
  std::uint64_t place = 0;
  const auto add = [&](double value) {
    sum += random_bits(std::bit_cast<std::uint64_t>(value), place++);
  };
  std::ranges::for_each(source.sample().points.coordinates, add);
  std::ranges::for_each(source.species().of_points, add);
  // In single precision, so that it does not hang on a machine's sine.
  for (const Vector3& vector : source.sample().lattice.basis) {
    for (const double part : vector) add(static_cast<double>(static_cast<float>(part)));
  }
  return sum;
}

}  // namespace

Survey survey_frames(const deck::Deck& deck, SampleSource& source, const Metric& metric,
                     Precision precision, const std::function<void()>& visit) {
  Survey survey;
  while (source.move_on()) {
    const Points& points = source.sample().points;
    if (points.size() > most_points)
      deck.refuse(source.key(), fmt::format("is above {} points", most_points));
    const std::vector<double> widths = widths_of(points);
    if (metric.is_angular()) {
      refuse_directionless(deck, source, metric);
    } else if (!is_representable(diagonal_of(widths, {}), precision)) {
      deck.refuse(
          source.key(),
          fmt::format(
              "spans a range whose square {} precision cannot hold; rescale the coordinates",
              name_of(precision)));
    }
    if (!survey.frames.empty() && points.dimensions != survey.dimensions)
      deck.refuse(source.key(), fmt::format("changes its dimensions in {}", source.place()));
    survey.frames.push_back(source.sample().pairs());
    survey.dimensions = points.dimensions;
    survey.extent = std::max(survey.extent, diagonal_of(widths, metric));
    survey.fingerprint = random_bits(survey.fingerprint, fingerprint_of(source));
    visit();
  }
  if (survey.frames.empty())
    deck.refuse(source.key(), "gives no frame; check the file, and points.start and points.stop");
  return survey;
}

}  // namespace kernos::pairs
