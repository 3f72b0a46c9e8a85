// Turns the deck's frames into the solver's samples, one at a time.
#pragma once

#include "kernos/cases/pairs/cell_choice.hpp"
#include "kernos/cases/pairs/frame_source.hpp"

namespace kernos::pairs {

class SampleSource {
 public:
  SampleSource(deck::Deck& deck, const Keys& keys, const Metric& metric);

  // The key to blame for the job's size.
  const std::string& key() const { return key_; }
  bool has_two_sets() const { return other_.has_value(); }
  std::string description() const;
  std::optional<std::string> length_unit() const {
    return first_ ? first_->length_unit() : std::nullopt;
  }

  void rewind();

  // False at the end, which leaves the last sample in place.
  bool move_on();

  // Frames are asked for in rising order. A single frame is read only once.
  const Sample& sample_at(std::int64_t index);

  const Sample& sample() const { return sample_; }
  const Species& species() const { return species_; }

  // Such as "frame 3 of FILE".
  std::string place() const;

  // Samples then give each point its species' place in this list.
  void number_species(std::vector<std::string> names);

 private:
  std::optional<Frame> next_frame();
  void keep_dimensions(Frame& frame) const;
  void add_other_set();
  void fill_species();
  void fit_metric();

  const deck::Deck& deck_;
  std::string key_;
  std::string file_name_;
  std::optional<std::int64_t> random_count_;
  std::optional<std::int64_t> dimensions_;
  std::int64_t seed_ = 0;
  Selection selection_;
  std::optional<FrameSource> first_, other_;
  std::optional<Frame> fixed_other_;  // when that file has just one
  CellChoice cell_;
  Metric metric_;
  MetricArguments arguments_;

  std::int64_t index_ = -1;
  Sample sample_;
  Species species_;
  std::vector<std::string> species_names_;
};

}  // namespace kernos::pairs
