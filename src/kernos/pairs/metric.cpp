#include "kernos/pairs/metric.hpp"

#include <algorithm>
#include <string>

#include "kernos/core/errors.hpp"
#include "kernos/pairs/spread.hpp"

namespace kernos::pairs {
namespace {

using Numbers = std::vector<double>;

void require_entries(const std::string& name, const Numbers& numbers, std::size_t count) {
  if (numbers.size() != count) {
    throw InputError(name + " has " + std::to_string(numbers.size()) +
                     " entries, but the points' dimensions need " + std::to_string(count));
  }
  if (!std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); }))
    throw InputError(name + " has an entry that is not finite");
}

// By which a weight on an axis's term becomes a factor on its coordinates.
double factor_for(double weight, const Metric& metric) {
  if (metric.kind == MetricKind::chebyshev) return weight > 0 ? 1 : 0;
  if (metric.kind == MetricKind::minkowski) return std::pow(weight, 1 / metric.power);
  return metric.kind == MetricKind::cityblock ? weight : std::sqrt(weight);
}

// The whole matrix, or just its diagonal.
Numbers covariance_of(const Points& points, bool is_whole) {
  const int size = points.dimensions;
  const std::int64_t count = points.size();
  // From the first point, so that a constant column has exactly no variance.
  const auto shifted = [&](std::int64_t k, int a) { return points.at(k, a) - points.at(0, a); };
  Numbers mean(size);
  for (std::int64_t k = 0; k < count; ++k) {
    for (int a = 0; a < size; ++a) mean[a] += shifted(k, a);
  }
  for (double& sum : mean) sum /= static_cast<double>(count);
  Numbers apart(size);
  Numbers sums(is_whole ? apart.size() * size : size);
  for (std::int64_t k = 0; k < count; ++k) {
    for (int a = 0; a < size; ++a) apart[a] = shifted(k, a) - mean[a];
    for (std::size_t a = 0; a < apart.size(); ++a) {
      if (!is_whole) sums[a] += apart[a] * apart[a];
      for (int b = 0; b < size && is_whole; ++b) sums[a * size + b] += apart[a] * apart[b];
    }
  }
  for (double& sum : sums) sum /= static_cast<double>(count - 1);
  return sums;
}

// Cholesky's method with pivots, which also takes a singular matrix A.
class Cholesky {
 public:
  Numbers root;          // R, with R^T R = A
  Numbers inverse_root;  // the same for the inverse of A, if the rank is full
  std::size_t rank = 0;

  Cholesky(Numbers matrix, std::size_t size)
      : root(matrix.size()),
        inverse_root(matrix.size()),
        size_(size),
        rest_(std::move(matrix)),
        axes_(rest_.size()) {
    for (std::size_t k = 0; k < size; ++k) {
      scales_.push_back(std::max(std::sqrt(std::abs(rest_[k * size + k])), 1e-150));
      axes_[k * size + k] = 1;
    }
    for (; rank < size; ++rank) {
      std::size_t pivot = 0;
      for (std::size_t k = 1; k < size; ++k) pivot = share(k, k) > share(pivot, pivot) ? k : pivot;
      if (!(share(pivot, pivot) > 1e-15 * static_cast<double>(size))) break;
      eliminate(pivot);
    }
  }

  // Of any other matrix, more than rounding is left over.
  bool is_semidefinite() const {
    for (std::size_t k = 0; k < rest_.size(); ++k) {
      if (std::abs(share(k / size_, k % size_)) > 1e-6) return false;
    }
    return true;
  }

 private:
  // Whatever the axes' units.
  double share(std::size_t a, std::size_t b) const {
    return rest_[a * size_ + b] / scales_[a] / scales_[b];
  }

  void eliminate(std::size_t pivot) {
    double* const row = &root[rank * size_];
    double* const inverse_row = &inverse_root[rank * size_];
    const double length = std::sqrt(rest_[pivot * size_ + pivot]);
    for (std::size_t k = 0; k < size_; ++k) {
      row[k] = rest_[pivot * size_ + k] / length;
      inverse_row[k] = axes_[pivot * size_ + k] / length;
    }
    for (std::size_t a = 0; a < size_; ++a) {
      for (std::size_t b = 0; b < size_; ++b) {
        rest_[a * size_ + b] -= row[a] * row[b];
        axes_[a * size_ + b] -= row[a] * inverse_row[b];
      }
    }
    rest_[pivot * size_ + pivot] = 0;
  }

  std::size_t size_;
  Numbers rest_, axes_, scales_;
};

Numbers standard_factors(const Numbers& given, const Points& points) {
  if (!given.empty()) require_entries("V", given, points.dimensions);
  Numbers factors;
  for (const double variance : given.empty() ? covariance_of(points, false) : given) {
    if (!(variance > 0)) {
      throw InputError("the variance of coordinate " + std::to_string(factors.size()) +
                       " (from 0) is not above 0; leave that coordinate out, or give V above 0");
    }
    factors.push_back(1 / std::sqrt(variance));
  }
  return factors;
}

Numbers whitening_factors(const Numbers& given, const Points& points) {
  const std::size_t size = points.dimensions;
  if (given.empty()) {
    if (points.size() > points.dimensions) {
      const Cholesky covariance(covariance_of(points, true), size);
      if (covariance.rank == size) return covariance.inverse_root;
    }
    throw InputError(
        "the points' covariance has no inverse: it needs more points than dimensions, all finite, "
        "and no coordinate that follows from the others; or give VI");
  }
  require_entries("VI", given, size * size);
  // Only its symmetric part counts in a distance.
  Numbers symmetric;
  for (std::size_t k = 0; k < given.size(); ++k)
    symmetric.push_back((given[k] + given[k % size * size + k / size]) / 2);
  const Cholesky inverse(symmetric, size);
  if (inverse.is_semidefinite()) return inverse.root;
  throw InputError("VI is no inverse of a covariance: it makes some squared distances negative");
}

}  // namespace

MetricKind metric_named(std::string_view name) {
  const auto* const found = std::ranges::find(metric_names, name);
  if (found != metric_names.end()) return static_cast<MetricKind>(found - metric_names.begin());
  std::string known;
  for (const std::string_view other : metric_names) known.append(" ").append(other);
  throw InputError("'" + std::string(name) + "' is no metric; there are" + known);
}

bool needs_all_points(const Metric& metric, const MetricArguments& arguments) {
  return metric.is_standardised() && arguments.variances.empty() &&
         arguments.inverse_covariance.empty();
}

AxisMap map_axes(const Metric& metric, const MetricArguments& arguments, const Points& points) {
  AxisMap map{.weights = arguments.weights};
  if (metric.kind == MetricKind::seuclidean) {
    map.factors = standard_factors(arguments.variances, points);
  } else if (metric.kind == MetricKind::mahalanobis) {
    map.factors = whitening_factors(arguments.inverse_covariance, points);
  } else if (!map.weights.empty()) {
    require_entries("w", map.weights, points.dimensions);
    if (std::ranges::min(map.weights) < 0) throw InputError("w has an entry below 0");
    for (const double weight : map.weights) {
      if (!metric.is_termwise()) map.factors.push_back(factor_for(weight, metric));
    }
  }
  // Far from the origin, the factors' rounding would cost the differences their digits.
  if (metric.ignores_origin() && !map.factors.empty()) map.centre = medians_of(points);
  return map;
}

}  // namespace kernos::pairs
