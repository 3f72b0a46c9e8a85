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

void Series::add(double sample) {
  if (recent.size() == most_recent) {
    // The pieces overlap, so that each peak has its neighbours in one of them.
    constexpr int dropped = 128;
    const Oscillation old = analyse(std::span(recent).first(dropped + 2), HUGE_VAL);
    peaks = {std::min(old.min, peaks.empty() ? old.min : peaks[0]),
             std::max(old.max, peaks.empty() ? old.max : peaks[1])};
    recent.erase(recent.begin(), recent.begin() + dropped);
  }
  recent.push_back(sample);
  if (count % block_size == 0 && blocks.size() == most_blocks) {
    for (std::size_t k = 0; k < most_blocks / 2; ++k)
      blocks[k] = (blocks[2 * k] + blocks[2 * k + 1]) / 2;
    blocks.resize(most_blocks / 2);
    block_size *= 2;
  }
  if (count % block_size == 0) blocks.push_back(0);
  blocks.back() += (sample - blocks.back()) / static_cast<double>(count++ % block_size + 1);
}

Oscillation Series::analysis(double noise) const {
  Oscillation result = analyse(recent, noise);
  if (peaks.empty()) return result;
  result.min = std::min(result.min, peaks[0]);
  result.max = std::max(result.max, peaks[1]);
  const std::span whole = std::span(blocks).first(count / block_size);
  const auto size = static_cast<double>(block_size);
  const auto rest = static_cast<double>(count % block_size);
  result.mean = std::lerp(mean_of(whole), blocks.back(), rest / static_cast<double>(count));
  // Blocks blur a short period. The window then has so many that a part of one does not matter.
  constexpr double fewest_blocks = 8;
  if (result.period && *result.period < fewest_blocks * size) return result;
  const Oscillation slow = analyse(whole, noise);
  if (!slow.period || *slow.period < fewest_blocks / 2) return result;
  return {slow.mean, result.min, result.max, *slow.period * size};
}

}  // namespace kernos::lbm
