#include "kernos/cases/pairs/sources/sample_source.hpp"

namespace kernos::pairs {

bool SampleSource::move_on() {
  std::optional<SampledFrame> next = reader_.read(surveyed_);
  if (!next) {
    frame_count_ = surveyed_;
    return false;
  }
  frame_ = std::make_shared<SampledFrame>(*std::move(next));
  if (!has_kept_all_it_can()) kept_.push_back(frame_);
  ++surveyed_;
  decoded_ += frame_->decoded;
  for (const std::string& doubt : frame_->doubts) deck_.warn(doubt);
  return true;
}

std::int64_t SampleSource::frame_count() {
  return frame_count_ ? *frame_count_ : frame_count_.emplace(reader_.count_frames());
}

const Sample& SampleSource::sample_at(std::int64_t index) {
  if (index < std::ssize(kept_)) {
    frame_ = kept_[index];
  } else {
    std::optional<SampledFrame> next = ahead_.valid() ? ahead_.get() : std::nullopt;
    if (index != index_ahead_) next = reader_.read(index);
    if (!next) throw std::runtime_error(deck_.quote(key()) + " has lost frames during the run");
    frame_ = std::make_shared<SampledFrame>(*std::move(next));
    for (const std::string& doubt : frame_->doubts) {
      if (std::ranges::count(deck_.warnings(), doubt) == 0) late_doubts_.insert(doubt);
    }
  }
  const std::int64_t wanted = std::max(index + 1, std::ssize(kept_));
  if (!ahead_.valid() && wanted < frame_count() && reader_.can_read_ahead()) {
    index_ahead_ = wanted;
    ahead_ = std::async(std::launch::async, [this, wanted] { return reader_.read(wanted); });
  }
  fill_species();
  return frame_->sample;
}

void SampleSource::fill_species() {
  if (species_names_.empty()) return;
  const Species& species = frame_->species;
  if (std::ssize(species.of_points) != frame_->sample.points.size())
    deck_.refuse(key(), "has no species in " + place() + "; set histogram.species = false");
  std::vector<std::uint8_t> numbers;
  for (const std::string& name : species.names)
    numbers.push_back(static_cast<std::uint8_t>(place_among(species_names_, name)));
  frame_->sample.species.clear();
  for (const int own : species.of_points) frame_->sample.species.push_back(numbers[own]);
}

}  // namespace kernos::pairs
