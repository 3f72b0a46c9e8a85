// Hands out the samples of a run. Those that the survey has seen are kept while they are few, and
// any others are read on a second thread, one frame ahead.
#pragma once

#include <future>

#include "kernos/cases/pairs/sources/sample_reader.hpp"

namespace kernos::pairs {

class SampleSource {
 public:
  // In the frames that are kept, as their files have them. The first frame is kept in any case.
  static constexpr std::int64_t most_kept_points = 1 << 20;

  SampleSource(deck::Deck& deck, const Keys& keys, const Metric& metric, bool uses_weights)
      : deck_(deck), reader_(deck, keys, metric, uses_weights) {}

  const SampleReader& reader() const { return reader_; }
  const std::string& key() const { return reader_.key(); }
  bool has_two_sets() const { return reader_.has_two_sets(); }

  // For the survey. False at the end, which leaves the last sample in place.
  bool move_on();
  bool has_kept_all_it_can() const { return decoded_ >= most_kept_points; }

  std::int64_t frame_count();

  // For the run, in rising order.
  const Sample& sample_at(std::int64_t index);

  const SampledFrame& frame() const { return *frame_; }
  const Sample& sample() const { return frame_->sample; }
  const std::string& place() const { return frame_->place; }

  // Of the run's frames. Those of the survey have gone to the deck.
  const std::set<std::string>& late_doubts() const { return late_doubts_; }

  // Samples then give each point its species' place in this list, which grows if a new one comes.
  void number_species(std::vector<std::string> names) { species_names_ = std::move(names); }
  const std::vector<std::string>& species_names() const { return species_names_; }

 private:
  void fill_species();

  const deck::Deck& deck_;
  SampleReader reader_;
  std::shared_ptr<SampledFrame> frame_;
  std::vector<std::shared_ptr<SampledFrame>> kept_;
  std::int64_t surveyed_ = 0, decoded_ = 0;
  std::optional<std::int64_t> frame_count_;
  std::set<std::string> late_doubts_;
  std::vector<std::string> species_names_;
  std::int64_t index_ahead_ = -1;
  std::future<std::optional<SampledFrame>> ahead_;  // last, so that the reader outlives its thread
};

}  // namespace kernos::pairs
