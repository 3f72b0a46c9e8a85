#include "kernos/cases/pairs/sample_source.hpp"

#include <fmt/format.h>

#include "kernos/cases/simulation.hpp"
#include "kernos/core/host_memory.hpp"
#include "kernos/pairs/random_points.hpp"

namespace kernos::pairs {
namespace {

MetricArguments read_arguments(deck::Deck& deck, const Keys& keys, const Metric& metric) {
  const auto read_if = [&](bool applies, const Key<std::vector<double>>& key) {
    const auto numbers = applies ? deck.find(key) : std::nullopt;
    if (numbers && std::ranges::count(*numbers, 0) == std::ssize(*numbers))
      deck.refuse(key.path, "needs an entry that is not 0");
    return numbers.value_or(std::vector<double>{});
  };
  return {read_if(metric.takes_weights(), keys.weights),
          read_if(metric.kind == MetricKind::seuclidean, keys.variances),
          read_if(metric.kind == MetricKind::mahalanobis, keys.inverse_covariance)};
}

}  // namespace

SampleSource::SampleSource(deck::Deck& deck, const Keys& keys, const Metric& metric)
    : deck_(deck),
      key_(deck.has(keys.random.path) ? keys.random.path : keys.points.file.path),
      random_count_(deck.find(keys.random)),
      dimensions_(deck.find(keys.dimensions)),
      cell_(deck, keys, metric),
      metric_(metric),
      arguments_(read_arguments(deck, keys, metric)) {
  if (random_count_) {
    if (deck.has(keys.points.file.path))
      deck.refuse(key_, "and points.file both give the points; remove one");
    seed_ = deck.get(keys.seed);
    cases::require_memory(deck, key_, 32 * static_cast<double>(*random_count_),
                          static_cast<double>(host_memory_available()));
  } else {
    first_.emplace(deck, keys.points, &keys.species);
    file_name_ = deck.get(keys.points.file).path;
    selection_ = {deck.get(keys.start), deck.find(keys.stop).value_or(selection_.stop),
                  deck.get(keys.stride)};
  }
  if (deck.has("other")) {
    other_.emplace(deck, keys.other, nullptr);
    fixed_other_ = other_->next();
    if (!fixed_other_) deck.refuse(keys.other.file.path, "holds no points");
    keep_dimensions(*fixed_other_);
    if (other_->next()) fixed_other_.reset();
  }
  rewind();
}

std::string SampleSource::description() const {
  return (first_ ? first_->description()
                 : fmt::format("uniform in the unit cube, seed {}", seed_)) +
         (other_ ? ", against those " + other_->description() : "");
}

std::string SampleSource::place() const {
  return first_ ? fmt::format("frame {} of {}", first_->number(), file_name_) : "the random points";
}

void SampleSource::rewind() {
  index_ = -1;
  if (first_) first_->rewind(selection_);
  if (other_) other_->rewind(selection_);
}

std::optional<Frame> SampleSource::next_frame() {
  if (first_) return first_->next();
  if (index_ >= 0) return std::nullopt;
  return Frame{random_points(random_count_.value_or(0), seed_)};
}

bool SampleSource::move_on() {
  std::optional<Frame> frame = next_frame();
  if (!frame) {
    if (index_ >= 0 && other_ && !fixed_other_ && other_->next())
      deck_.refuse("other.file", "has more frames than the first set; give it as many, or one");
    return false;
  }
  ++index_;
  keep_dimensions(*frame);
  const Lattice lattice = cell_.lattice_for(*frame, place());
  sample_ = {std::move(frame->points), lattice};
  species_ = std::move(frame->species);
  if (other_) add_other_set();
  fill_species();
  fit_metric();
  return true;
}

void SampleSource::fit_metric() try {
  sample_.map = map_axes(metric_, arguments_, sample_.points);
} catch (const InputError& error) {
  deck_.refuse("pairs.metric", fmt::format("cannot measure {}: {}", place(), error.what()));
}

void SampleSource::keep_dimensions(Frame& frame) const {
  Points& points = frame.points;
  const std::int64_t kept = dimensions_.value_or(points.dimensions);
  if (kept == points.dimensions) return;
  if (kept > points.dimensions)
    deck_.refuse("points.dimensions",
                 fmt::format("is more than the points' {}", points.dimensions));
  Points fewer{static_cast<int>(kept), {}};
  for (std::int64_t k = 0; k < points.size() * kept; ++k)
    fewer.coordinates.push_back(points.at(k / kept, static_cast<int>(k % kept)));
  points = std::move(fewer);
  if (!frame.cell) return;
  for (Vector3& vector : frame.cell->vectors)
    std::fill(vector.begin() + std::min<std::int64_t>(kept, 3), vector.end(), 0);
}

void SampleSource::add_other_set() {
  std::optional<Frame> moving = fixed_other_ || !other_ ? std::nullopt : other_->next();
  if (moving) keep_dimensions(*moving);
  const std::optional<Frame>& other = fixed_other_ ? fixed_other_ : moving;
  if (!other)
    deck_.refuse("other.file", "has fewer frames than the first set; give it as many, or one");
  Points& points = sample_.points;
  if (other->points.dimensions != points.dimensions) {
    deck_.refuse("other.file", fmt::format("has points in {}D, but the first set's are in {}D",
                                           other->points.dimensions, points.dimensions));
  }
  sample_.first_set = points.size();
  points.coordinates.insert(points.coordinates.end(), other->points.coordinates.begin(),
                            other->points.coordinates.end());
}

const Sample& SampleSource::sample_at(std::int64_t index) {
  if (index < index_) rewind();
  while (index_ < index) {
    if (!move_on()) throw std::runtime_error(file_name_ + " changed during the run");
  }
  return sample_;
}

void SampleSource::number_species(std::vector<std::string> names) {
  species_names_ = std::move(names);
  fill_species();
}

void SampleSource::fill_species() {
  if (species_names_.empty()) return;
  std::vector<std::uint8_t> numbers;
  for (const std::string& name : species_.names) {
    const auto known = std::ranges::find(species_names_, name);
    if (known == species_names_.end())
      throw std::runtime_error(file_name_ + " changed during the run");
    numbers.push_back(static_cast<std::uint8_t>(known - species_names_.begin()));
  }
  sample_.species.clear();
  for (const int own : species_.of_points) sample_.species.push_back(numbers[own]);
}

}  // namespace kernos::pairs
