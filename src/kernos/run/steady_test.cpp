#include "kernos/run/steady_test.hpp"

#include <bit>
#include <numeric>

namespace kernos::run {
namespace {

constexpr double unknown = std::numeric_limits<double>::infinity();

// What a sketch keeps of the difference between two fields.
using Change = std::array<double, sketch_size - 1>;

template <class Values>
Change less(const Values& a, double factor, const Values& b) {
  Change result{};
  for (std::size_t k = 0; k < result.size(); ++k) result[k] = a[k] - factor * b[k];
  return result;
}

double overlap_of(const Change& a, const Change& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / static_cast<double>(a.size());
}

double size_of(const Change& change) { return std::sqrt(overlap_of(change, change)); }

double variation_of(const Sketch& sketch) { return std::sqrt(std::max(sketch.back(), 0.0)); }

double cosine_of(const Change& a, const Change& b) {
  return overlap_of(a, b) / (size_of(a) * size_of(b));
}

Change across(const Change& change, const Change& direction) {
  return less(change, overlap_of(change, direction) / overlap_of(direction, direction), direction);
}

// The sum of all changes to come, if they shrink as the second did from the first. `age` is the
// run's length, in intervals.
double still_to_come(const Change& before, const Change& after, double age) {
  const double ratio = overlap_of(after, after) / overlap_of(before, after);
  double intervals = ratio < 1 ? ratio / (1 - ratio) : 1000 * age;
  // Until a run has outlasted its slowest mode, changes fall off as a power of time, which goes on
  // for far longer.
  if (intervals > age / 2) intervals = std::max(intervals, 200 * age);
  return size_of(after) * intervals;
}

}  // namespace

std::int64_t SteadyTest::interval_at(std::int64_t step) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(step / 16) | 1U));
}

void SteadyTest::add(std::int64_t step, const Sketch& sketch) {
  // What is not finite cannot be saved, and ends the run at its next report.
  if (!std::isfinite(std::accumulate(sketch.begin(), sketch.end(), 0.0))) return sketches_.clear();
  if (!first_) first_ = sketch;
  most_variation_ = std::max(most_variation_, variation_of(sketch));
  sketches_[step] = sketch;
  sketches_.erase(sketches_.begin(), sketches_.lower_bound(step - 14 * interval_at(step)));
}

// A wave may fit one interval, pause at one step, or hide a slow creep, so several are tried.
double SteadyTest::distance() const {
  if (sketches_.empty()) return unknown;
  const std::int64_t step = sketches_.rbegin()->first;
  const std::int64_t interval = interval_at(step);
  // Eight sums may underestimate a change by about this much.
  constexpr double margin = 2;
  return margin *
         std::max({distance_at(step, interval), distance_at(step, 2 * interval),
                   distance_at(step, 4 * interval), distance_at(step - interval, interval)});
}

double SteadyTest::distance_at(std::int64_t step, std::int64_t interval) const {
  std::array<Change, 3> changes{};
  for (int k = 0; k < 3; ++k) {
    const auto after = sketches_.find(step - (2 - k) * interval);
    const auto before = sketches_.find(step - (3 - k) * interval);
    if (after == sketches_.end() || before == sketches_.end()) return unknown;
    changes[k] = less(after->second, 1, before->second);
  }
  const auto& [oldest, older, latest] = changes;
  // A field that ends uniform has only the way that it came to be measured by.
  const Sketch& now = sketches_.at(step);
  const double way = std::max(most_variation_, size_of(less(now, 1, first_.value_or(now))));
  const double variation = std::max(variation_of(now), 0.01 * way);
  if (size_of(latest) <= 1e-13 * variation)
    return size_of(latest) == 0 ? 0 : size_of(latest) / variation;
  // Waves and rounding turn from one interval to the next. A field that creeps keeps its direction.
  if (!(cosine_of(older, latest) > 0.8)) return 2 * size_of(latest) / variation;
  const double age = static_cast<double>(step) / static_cast<double>(interval);
  double left = still_to_come(older, latest, age);
  // A slow mode can hide behind a fast one, but shows in what the fast one does not explain.
  const double ratio = overlap_of(older, latest) / overlap_of(older, older);
  const Change rest = across(latest, older);
  const Change earlier_rest = across(less(older, ratio, oldest), older);
  if (ratio < 0.95 && size_of(rest) > 1e-13 * variation && cosine_of(earlier_rest, rest) > 0.98)
    left = std::max(left, still_to_come(earlier_rest, rest, age) / (1 - ratio));
  return left / variation;
}

cases::Json SteadyTest::save() const {
  return first_ ? cases::Json{{"first", *first_},
                              {"most_variation", most_variation_},
                              {"sketches", sketches_}}
                : cases::Json{};
}

// Format 1 has no such sketches, and the test then starts anew.
void SteadyTest::restore(const cases::Json& saved) {
  if (!saved.contains("sketches")) return;
  first_ = saved.at("first").get<Sketch>();
  saved.at("most_variation").get_to(most_variation_);
  saved.at("sketches").get_to(sketches_);
}

void SteadyTests::add(std::int64_t step, const std::vector<Sketch>& sketches) {
  tests_.resize(sketches.size());
  for (std::size_t k = 0; k < sketches.size(); ++k) tests_[k].add(step, sketches[k]);
}

double SteadyTests::distance() const {
  return std::ranges::max(tests_, {}, &SteadyTest::distance).distance();
}

cases::Json SteadyTests::save() const {
  cases::Json saved = tests_[0].save();
  for (const SteadyTest& test : std::span(tests_).subspan(1))
    saved["others"].push_back(test.save());
  return saved;
}

void SteadyTests::restore(const cases::Json& saved) {
  tests_[0].restore(saved);
  if (!saved.contains("others")) return;
  for (const cases::Json& other : saved.at("others")) tests_.emplace_back().restore(other);
}

}  // namespace kernos::run
