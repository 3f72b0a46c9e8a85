#include "kernos/lbm/readout/oscillation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace kernos::lbm {
namespace {

double mean_of(std::span<const double> samples) {
  return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

double peak_at(std::span<const double> samples, std::size_t k) {
  if (k == 0 || k + 1 == samples.size()) return samples[k];
  const double slope = (samples[k + 1] - samples[k - 1]) / 2;
  const double curvature = samples[k + 1] - 2 * samples[k] + samples[k - 1];
  return curvature == 0 ? samples[k] : samples[k] - slope * slope / (2 * curvature);
}

// Where the samples rise through `level`, having been `margin` below it: ripples do not count.
std::vector<double> rises_through(std::span<const double> samples, double level, double margin) {
  std::vector<double> rises;
  bool was_low = false;
  for (std::size_t k = 0; k + 1 < samples.size(); ++k) {
    was_low = was_low || samples[k] < level - margin;
    if (!was_low || samples[k + 1] < level) continue;
    rises.push_back(static_cast<double>(k) + (level - samples[k]) / (samples[k + 1] - samples[k]));
    was_low = false;
  }
  return rises;
}

}  // namespace

Oscillation analyse(std::span<const double> samples, double noise) {
  const auto [lowest, highest] = std::minmax_element(samples.begin(), samples.end());
  Oscillation result{mean_of(samples),
                     peak_at(samples, lowest - samples.begin()),
                     peak_at(samples, highest - samples.begin()),
                     {}};
  const double swing = result.max - result.min;
  const std::vector<double> rises = rises_through(samples, result.mean, swing / 8);
  if (swing <= noise || rises.size() < 3) return result;
  result.period = (rises.back() - rises.front()) / static_cast<double>(rises.size() - 1);
  result.mean = mean_of(
      {samples.begin() + std::lround(rises.front()), samples.begin() + std::lround(rises.back())});
  return result;
}

}  // namespace kernos::lbm
