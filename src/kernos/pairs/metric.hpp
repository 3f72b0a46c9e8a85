// SciPy's metrics and the angle, and how each prepares the points before any pair is measured.
#pragma once

#include <array>
#include <numbers>
#include <string_view>
#include <vector>

#include "kernos/core/points.hpp"
#include "kernos/core/portable.hpp"

namespace kernos::pairs {

enum class MetricKind {
  euclidean,
  sqeuclidean,
  cityblock,
  chebyshev,
  minkowski,
  // Half the squared distance between unit vectors.
  cosine,
  correlation,
  // In degrees, between them.
  angle,
  // Euclidean, in other axes.
  seuclidean,
  mahalanobis,
  // Termwise: these depend on the coordinates themselves, and not just on their differences.
  braycurtis,
  canberra,
  hamming,
  jensenshannon,
  // Termwise too, for coordinates that are true or false.
  dice,
  jaccard,
  rogerstanimoto,
  russellrao,
  sokalsneath,
  yule
};

// In that order.
inline constexpr std::array<std::string_view, 20> metric_names{
    "euclidean",  "sqeuclidean",    "cityblock",  "chebyshev",     "minkowski",
    "cosine",     "correlation",    "angle",      "seuclidean",    "mahalanobis",
    "braycurtis", "canberra",       "hamming",    "jensenshannon", "dice",
    "jaccard",    "rogerstanimoto", "russellrao", "sokalsneath",   "yule"};

// Throws an InputError that lists the names.
MetricKind metric_named(std::string_view name);

struct Metric {
  MetricKind kind = MetricKind::euclidean;
  double power = 2;  // Minkowski's

  constexpr bool is_angular() const {
    return kind >= MetricKind::cosine && kind <= MetricKind::angle;
  }
  constexpr bool is_standardised() const {
    return kind == MetricKind::seuclidean || kind == MetricKind::mahalanobis;
  }
  constexpr bool is_termwise() const { return kind >= MetricKind::braycurtis; }
  constexpr bool is_boolean() const { return kind >= MetricKind::dice; }
  // Whether no distance changes when all points move together.
  constexpr bool ignores_origin() const { return !is_angular() && !is_termwise(); }
  constexpr bool takes_weights() const {
    return !is_standardised() && kind != MetricKind::jensenshannon && kind != MetricKind::angle;
  }

  // How far apart two prepared points at that distance can be along one axis.
  double reach_of(double distance) const {
    if (is_termwise()) return HUGE_VAL;
    if (kind == MetricKind::angle)
      return 2 * std::sin(std::min(distance, 180.0) * std::numbers::pi / 360);
    if (is_angular()) return std::sqrt(2 * distance);
    return kind == MetricKind::sqeuclidean ? std::sqrt(distance) : distance;
  }

  bool operator==(const Metric&) const = default;
};

// Between two unit vectors, from their squared distance.
template <class Real>
KERNOS_INLINE Real degrees_apart(Real square) {
  return static_cast<Real>(360 / std::numbers::pi) *
         std::asin(std::min(std::sqrt(square) / 2, Real{1}));
}

// What SciPy calls w, V and VI. Each may be empty; the last two then come from the points.
struct MetricArguments {
  std::vector<double> weights{};
  std::vector<double> variances{};
  std::vector<double> inverse_covariance{};  // row by row
};

// The numbers with which a metric prepares the points. Each may be empty.
struct AxisMap {
  std::vector<double> centre{};
  std::vector<double> weights{};
  std::vector<double> factors{};  // one for each axis, or for Mahalanobis a matrix, row by row
};

// Whether map_axes() needs all points. If not, a few of them will do.
bool needs_all_points(const Metric& metric, const MetricArguments& arguments);

// Throws an InputError that names the argument, or what the points lack.
AxisMap map_axes(const Metric& metric, const MetricArguments& arguments, const Points& points);

// An AxisMap on the host or the device. What is empty there is null here.
struct AxisView {
  Metric metric;
  int dimensions;
  const double* centres;
  const double* weights;
  const double* factors;

  // place(numbers) tells where a list that is not empty lies.
  template <class Place>
  static AxisView of(const Metric& metric, int dimensions, const AxisMap& map, const Place& place) {
    const auto first = [&](const auto& numbers) {
      return numbers.empty() ? nullptr : place(numbers);
    };
    return {metric, dimensions, first(map.centre), first(map.weights), first(map.factors)};
  }

  KERNOS_INLINE double centre(int axis) const { return centres != nullptr ? centres[axis] : 0; }
  KERNOS_INLINE double weight(int axis) const { return weights != nullptr ? weights[axis] : 1; }
  KERNOS_INLINE double factor(int axis) const { return factors != nullptr ? factors[axis] : 1; }
};

// A point's coordinates as the kernels see them.
template <class Value>
class PreparedPoint {
 public:
  KERNOS_INLINE PreparedPoint(const Value* point, const AxisView& axes)
      : point_(point), axes_(axes) {
    if (axes.metric.kind == MetricKind::correlation) mean_ = find_mean();
    if (axes.metric.is_angular()) size_ = find_length();
    if (axes.metric.kind == MetricKind::jensenshannon) size_ = find_mass();
  }

  // By which it is divided; 0 if it cannot be.
  KERNOS_INLINE double size() const { return size_; }

  KERNOS_INLINE double operator[](int axis) const {
    const Metric& metric = axes_.metric;
    if (metric.is_angular()) return (given(axis) - mean_) / size_ * axes_.factor(axis);
    if (metric.kind == MetricKind::jensenshannon) return size_ == 0 ? -1 : given(axis) / size_;
    // SciPy's Dice takes numbers for degrees of truth.
    if (metric.is_boolean() && metric.kind != MetricKind::dice) return given(axis) != 0 ? 1 : 0;
    if (metric.kind != MetricKind::mahalanobis) return centred(axis) * axes_.factor(axis);
    const double* const row = axes_.factors + std::int64_t{axis} * axes_.dimensions;
    double sum = 0;
    for (int k = 0; k < axes_.dimensions; ++k) sum += row[k] * centred(k);
    return sum;
  }

 private:
  KERNOS_INLINE double given(int axis) const { return static_cast<double>(point_[axis]); }
  KERNOS_INLINE double centred(int axis) const { return given(axis) - axes_.centre(axis); }

  // From the first coordinate, so that equal ones give exactly theirs.
  KERNOS_INLINE double find_mean() const {
    double sum = 0;
    double weight = 0;
    for (int k = 0; k < axes_.dimensions; ++k) {
      sum += axes_.weight(k) * (given(k) - given(0));
      weight += axes_.weight(k);
    }
    return given(0) + sum / weight;
  }

  KERNOS_INLINE double find_length() const {
    double sum = 0;
    for (int k = 0; k < axes_.dimensions; ++k)
      sum += axes_.weight(k) * (given(k) - mean_) * (given(k) - mean_);
    return std::sqrt(sum);
  }

  KERNOS_INLINE double find_mass() const {
    double sum = 0;
    for (int k = 0; k < axes_.dimensions; ++k) {
      if (given(k) < 0) return 0;
      sum += given(k);
    }
    return sum;
  }

  const Value* point_;
  const AxisView& axes_;
  double mean_ = 0;
  double size_ = 1;
};

}  // namespace kernos::pairs
