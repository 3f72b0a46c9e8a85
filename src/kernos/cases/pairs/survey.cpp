#include "kernos/cases/pairs/survey.hpp"

#include <fmt/format.h>

#include <bit>

#include "kernos/core/hash.hpp"

namespace kernos::pairs {
namespace {

// Of the prepared points.
std::vector<double> widths_of(const Points& points, const AxisView& axes) {
  if (points.size() == 0) return {0};
  std::vector<double> low(points.dimensions, HUGE_VAL);
  std::vector<double> high(points.dimensions, -HUGE_VAL);
  const bool is_plain = axes.factors == nullptr;
  for (std::int64_t k = 0, count = points.size(); k < count; ++k) {
    for (int axis = 0; axis < points.dimensions; ++axis) {
      const double value =
          is_plain ? points.at(k, axis)
                   : PreparedPoint(&points.coordinates[k * points.dimensions], axes)[axis];
      low[axis] = std::min(low[axis], value);
      high[axis] = std::max(high[axis], value);
    }
  }
  std::ranges::transform(high, low, high.begin(), std::minus{});
  return high;
}

// Across a box of those widths.
double diagonal_of(const std::vector<double>& widths, const Metric& metric) {
  const double widest = std::ranges::max(widths);
  if (widest == 0 || metric.kind == MetricKind::chebyshev) return widest;
  const double power = metric.kind == MetricKind::cityblock ? 1 : metric.power;
  double sum = 0;
  for (const double width : widths) sum += std::pow(width / widest, power);
  const double length = widest * std::pow(sum, 1 / power);
  return metric.kind == MetricKind::sqeuclidean ? length * length : length;
}

// For the metrics that have a bound of their own.
double longest_distance(const AxisView& axes) {
  if (axes.metric.kind == MetricKind::angle) return 180;
  if (axes.metric.is_angular() || axes.metric.kind == MetricKind::yule) return 2;
  if (axes.metric.kind != MetricKind::canberra) return 1;
  double sum = 0;
  for (int axis = 0; axis < axes.dimensions; ++axis) sum += axes.weight(axis);
  return sum;
}

// Whether squared distances neither overflow nor vanish.
bool is_representable(double width, Precision precision) {
  const bool single = precision == Precision::float32;
  return width == 0 || (width > (single ? 1e-11 : 1e-137) && width < (single ? 1e19 : 1e154));
}

// What would leave some of a point's distances without a value or a bound; null if nothing does.
const char* flaw_of(const double* point, const AxisView& axes) {
  using enum MetricKind;
  const MetricKind kind = axes.metric.kind;
  if (axes.metric.is_angular()) {
    const double length = PreparedPoint(point, axes).size();
    return length > 0 && std::isfinite(length) ? nullptr : "has no direction";
  }
  if (kind != braycurtis && kind != jensenshannon && kind != dice && kind != sokalsneath)
    return nullptr;
  bool is_empty = true;
  for (int axis = 0; axis < axes.dimensions; ++axis) {
    if (point[axis] < 0 && kind != sokalsneath) return "has a negative coordinate";
    if (point[axis] > 1 && kind == dice) return "has a coordinate above 1";
    is_empty = is_empty && point[axis] * axes.weight(axis) == 0;
  }
  return is_empty ? "has only zeros" : nullptr;
}

void refuse_flawed_points(const deck::Deck& deck, const SampleSource& source,
                          const AxisView& axes) {
  const Points& points = source.sample().points;
  for (std::int64_t k = 0, count = points.size(); k < count; ++k) {
    const char* const flaw = flaw_of(&points.coordinates[k * points.dimensions], axes);
    if (flaw == nullptr) continue;
    const std::int64_t first_set = source.sample().first_set.value_or(count);
    deck.refuse("pairs.metric",
                fmt::format("has no value for point {} (from 0) of {}, which {}; remove it",
                            k < first_set ? k : k - first_set,
                            k < first_set ? source.place() : "the second set", flaw));
  }
}

// No distance in the frame is longer. Refuses points that cannot be measured.
double extent_of(const deck::Deck& deck, const SampleSource& source, const Metric& metric,
                 Precision precision) {
  const AxisView axes = source.sample().axes(metric);
  if (!metric.ignores_origin()) refuse_flawed_points(deck, source, axes);
  if (metric.is_angular()) return longest_distance(axes);
  const std::vector<double> widths = widths_of(source.sample().points, axes);
  if (!is_representable(diagonal_of(widths, {}), precision)) {
    deck.refuse(
        source.key(),
        fmt::format("spans a range whose square {} precision cannot hold; rescale the coordinates",
                    name_of(precision)));
  }
  return metric.is_termwise() ? longest_distance(axes) : diagonal_of(widths, metric);
}

}  // namespace

void Survey::add_to_fingerprint(const SampledFrame& frame) {
  std::uint64_t sum = 0;
  std::uint64_t place = 0;
  const auto mix_in = [&](double value) {
    sum += random_bits(std::bit_cast<std::uint64_t>(value), place++);
  };
  std::ranges::for_each(frame.sample.points.coordinates, mix_in);
  std::ranges::for_each(frame.species.of_points, mix_in);
  // In single precision, so that it does not hang on a machine's sine.
  for (const Vector3& vector : frame.sample.lattice.basis) {
    for (const double part : vector) mix_in(static_cast<double>(static_cast<float>(part)));
  }
  std::ranges::for_each(frame.sample.weights, mix_in);
  std::ranges::for_each(frame.sample.exclusions.groups, mix_in);
  std::ranges::for_each(frame.sample.exclusions.bonded, mix_in);
  fingerprint = random_bits(fingerprint, sum);
}

void Survey::add(const PairSet& pairs, std::int64_t remaining) {
  frames.push_back(pairs);
  row_starts.push_back(row_starts.back() + pairs.rows);
  column_starts.push_back(column_starts.back() + pairs.points - pairs.rows);
  pair_starts.push_back(pair_starts.back() + remaining);
  most_points = std::max(most_points, pairs.points);
  most_rows = std::max(most_rows, pairs.rows);
}

void Survey::meet(const deck::Deck& deck, const SampleSource& source, const Metric& metric,
                  Precision precision) {
  const Sample& sample = source.sample();
  if (sample.points.size() > pairs::most_points)
    deck.refuse(source.key(), fmt::format("is above {} points", pairs::most_points));
  extent = std::max(extent, extent_of(deck, source, metric, precision));
  if (!frames.empty() && sample.points.dimensions != dimensions)
    deck.refuse(source.key(), fmt::format("changes its dimensions in {}", source.place()));
  dimensions = sample.points.dimensions;
  const PairSet pairs = sample.pairs();
  add(pairs, pairs.size() - count_excluded(sample.exclusions, pairs, {0, pairs.rows}));
}

}  // namespace kernos::pairs
