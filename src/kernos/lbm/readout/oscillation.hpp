#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace kernos::lbm {

struct Oscillation {
  double mean = 0;  // over the whole periods, if there are any
  double min = 0;   // peaks between samples come from a parabola
  double max = 0;
  std::optional<double> period;  // in samples; it takes two whole ones
};

// Of evenly spaced samples, at least one. A swing below `noise` has no period.
Oscillation analyse(std::span<const double> samples, double noise);

// Any number of samples in bounded room: the latest as they are, and all as the means of blocks.
struct Series {
  static constexpr std::size_t most_recent = 2048, most_blocks = 1024;

  std::vector<double> recent;
  std::vector<double> blocks;  // the last one may be short
  std::int64_t block_size = 1;
  std::int64_t count = 0;
  std::vector<double> peaks;  // the least and the greatest of what is no longer recent

  void add(double sample);

  // While all samples are recent, it is the same as analyse. Needs one.
  Oscillation analysis(double noise) const;
};

}  // namespace kernos::lbm
