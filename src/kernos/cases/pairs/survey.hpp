// What is known of the frames. A run first surveys as many as it needs to plan, which for a short
// trajectory are all. It meets the others as it goes.
#pragma once

#include "kernos/cases/pairs/sources/sample_source.hpp"
#include "kernos/core/precision.hpp"

namespace kernos::pairs {

struct Survey {
  // Of those met so far.
  std::vector<PairSet> frames;
  std::vector<std::int64_t> row_starts{0},
      column_starts{0};                      // sums over those before each, and over all
  std::vector<std::int64_t> pair_starts{0};  // the same, less the excluded
  int most_points = 0, most_rows = 0;
  int dimensions = 3;
  double extent = 0;  // no distance is longer

  // Of the whole trajectory.
  std::int64_t frame_count = 0;
  std::size_t surveyed = 0;
  std::uint64_t fingerprint = 0;  // of every coordinate, cell, species and weight in those

  // Takes in the source's present frame. Refuses one whose points cannot be measured.
  void meet(const deck::Deck& deck, const SampleSource& source, const Metric& metric,
            Precision precision);
  void add_to_fingerprint(const SampledFrame& frame);
  void add(const PairSet& pairs, std::int64_t remaining);

  // From a sum over the frames so far to one over all.
  double scaled_up(std::int64_t sum) const {
    return static_cast<double>(sum) * static_cast<double>(frame_count) /
           static_cast<double>(frames.size());
  }
};

}  // namespace kernos::pairs
