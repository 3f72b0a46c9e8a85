// Reads every frame once, so that bad input shows before any work is done.
#pragma once

#include <functional>

#include "kernos/cases/pairs/sample_source.hpp"
#include "kernos/core/precision.hpp"

namespace kernos::pairs {

struct Survey {
  std::vector<PairSet> frames;
  int dimensions = 3;
  std::uint64_t fingerprint = 0;  // of every coordinate, cell and species

  // No distance is longer.
  double extent = 0;

  int most_points() const { return std::ranges::max(frames, {}, &PairSet::points).points; }
  int most_rows() const { return std::ranges::max(frames, {}, &PairSet::rows).rows; }

  // Each frame's sum of size_of(frame) over the frames before it, and the total at the end.
  template <class SizeOf>
  std::vector<std::int64_t> starts(const SizeOf& size_of) const {
    std::vector<std::int64_t> sums{0};
    for (const PairSet& frame : frames) sums.push_back(sums.back() + size_of(frame));
    return sums;
  }
};

// Shows each frame to `visit` while it is the source's sample.
Survey survey_frames(const deck::Deck& deck, SampleSource& source, const Metric& metric,
                     Precision precision, const std::function<void()>& visit);

}  // namespace kernos::pairs
