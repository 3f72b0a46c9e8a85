// The closest and the farthest pair, and the mean distance.
#include <fmt/format.h>

#include "kernos/cases/pairs/task.hpp"

namespace kernos::pairs {
namespace {

using cases::Json;

class StatisticsTask final : public Task {
 public:
  explicit StatisticsTask(Job& job) : job_(job) {}

  std::string name() const override { return "statistics"; }
  double plan(cases::Plan& /*plan*/) override { return 0; }

  std::int64_t end_of(std::size_t frame) const override { return job_.survey.frames[frame].rows; }
  Band piece_from(std::size_t frame, std::int64_t first) const override {
    return job_.survey.frames[frame].band_from(first, pairs_per_piece);
  }

  void run(std::size_t frame, Band rows) override {
    const PairSet& pairs = job_.survey.frames[frame];
    const Band own = own_share(pairs, rows);
    Part part{pairs.size(own) - count_excluded(job_.source.sample().exclusions, pairs, own)};
    if (part.count > 0) {
      part.found = job_.solver->statistics(own);
      if (is_closest(part.found)) part.closest = job_.solver->pair_with(part.found.min);
      if (is_farthest(part.found)) part.farthest = job_.solver->pair_with(part.found.max);
    }
    for (const auto& [count, found, closest, farthest] : ranks::gathered(std::vector{part})) {
      if (count == 0) continue;
      if (is_closest(found)) closest_ = pair_entry(job_, frame, closest, found.min.distance);
      if (is_farthest(found)) farthest_ = pair_entry(job_, frame, farthest, found.max.distance);
      count_ += count;
      sum_ += found.sum;
    }
  }

  void report(cases::Report& report) const override {
    const auto add = [&](const std::string& name, const std::optional<double>& value) {
      report.columns.push_back({name, value});
      report.results["distance"][name] = cases::or_null(value);
    };
    const auto distance_of = [](const Json& pair) {
      return pair.is_null() ? std::nullopt : std::optional(pair.at("distance").get<double>());
    };
    add("min", distance_of(closest_));
    add("max", distance_of(farthest_));
    add("mean", count_ > 0 ? std::optional(sum_ / static_cast<double>(count_)) : std::nullopt);
    report.results["closest"] = closest_;
    report.results["farthest"] = farthest_;
    if (count_ > 0) {
      report.conclusions = {describe("closest", closest_), describe("farthest", farthest_)};
    }
  }

  Json save() const override {
    return {{"count", count_}, {"sum", sum_}, {"closest", closest_}, {"farthest", farthest_}};
  }

  void restore(const Json& saved) override {
    count_ = saved.at("count");
    sum_ = saved.at("sum");
    closest_ = saved.at("closest");
    farthest_ = saved.at("farthest");
  }

 private:
  // One rank's share of a piece.
  struct Part {
    std::int64_t count;
    Statistics found{};
    Pair closest{}, farthest{};
  };

  bool is_closest(const Statistics& found) const {
    return count_ == 0 || found.min.distance < closest_.at("distance").get<double>();
  }
  bool is_farthest(const Statistics& found) const {
    return count_ == 0 || found.max.distance > farthest_.at("distance").get<double>();
  }

  std::string describe(std::string_view kind, const Json& pair) const {
    const Json numbers = pair.value("atoms", Json{pair.at("i"), pair.at("j")});
    return fmt::format("the {} pair is {}{} and {}{}, at {:.7g}", kind,
                       pair.contains("atoms") ? "atoms " : "", numbers[0].dump(), numbers[1].dump(),
                       job_.survey.frame_count > 1 ? " in frame " + pair.at("frame").dump() : "",
                       pair.at("distance").get<double>());
  }

  Job& job_;
  std::int64_t count_ = 0;
  double sum_ = 0;
  Json closest_, farthest_;
};

}  // namespace

std::unique_ptr<Task> make_statistics_task(deck::Deck& deck, const Keys& keys, Job& job) {
  // With no deck, only what a cell list would make fast turns them off.
  const bool is_asked_for_else = has_own_result(deck) || deck.has(keys.edges.path) ||
                                 deck.has(deck.is_implied() ? keys.range.path : "histogram");
  if (!deck.find(keys.statistics).value_or(!is_asked_for_else)) return nullptr;
  return std::make_unique<StatisticsTask>(job);
}

}  // namespace kernos::pairs
