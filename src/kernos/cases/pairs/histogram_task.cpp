// The histogram of distances, and from it g(r) and coordination numbers.
#include <fmt/ranges.h>

#include <numeric>

#include "kernos/cases/pairs/blocks.hpp"
#include "kernos/cases/pairs/census.hpp"
#include "kernos/cases/pairs/curves.hpp"
#include "kernos/cases/pairs/pair_counter.hpp"

namespace kernos::pairs {
namespace {

using cases::Json;

// As a 2D simulation's dump does, with one z for all.
bool lies_flat(const Points& points) {
  bool is_flat = points.dimensions == 3 && points.size() > 8;
  for (std::int64_t k = 1; is_flat && k < points.size(); ++k)
    is_flat = points.at(k, 2) == points.at(0, 2);
  return is_flat;
}

class HistogramTask final : public Task {
 public:
  HistogramTask(deck::Deck& deck, const Keys& keys, Job& job)
      : job_(job),
        keys_(keys),
        wants_rdf_(deck.find(keys.rdf)),
        wants_species_(deck.find(keys.by_species)),
        counter_(deck, keys, job),
        blocks_(deck, keys.blocks, job),
        census_(blocks_.count(), wants_species_.value_or(deck.is_implied())),
        totals_(blocks_.count()) {
    counter_.count_every_image(counter_.has_range() && wants_rdf_ != false);
  }

  std::string name() const override { return "histogram"; }

  void look_at_frame(std::size_t frame) override {
    const Sample& sample = job_.source.sample();
    census_.add(blocks_.of_frame(frame), job_.source.frame(), job_.source.reader().has_two_files());
    is_periodic_ = is_periodic_ && sample.lattice.rank == sample.points.dimensions;
    is_flat_ = is_flat_ && lies_flat(sample.points);
    has_some_period_ = has_some_period_ || sample.lattice.rank > 0;
    half_periods_ = {std::min(half_periods_[0], sample.lattice.unique_range()),
                     std::max(half_periods_[1], sample.lattice.unique_range())};
    has_weights_ = has_weights_ || !sample.weights.empty();
    has_negative_weights_ =
        has_negative_weights_ ||
        std::ranges::any_of(sample.weights, [](double weight) { return weight < 0; });
    if (has_rdf_ && !can_have_rdf())
      job_.deck.refuse(keys_.rdf.path, fmt::format("{}, which {} lacks; set it to false", rdf_needs,
                                                   job_.source.place()));
  }

  // The bins must then hold every pair.
  bool needs_every_frame() const override {
    return !counter_.has_range() && !(wants_rdf_.value_or(true) && can_have_rdf());
  }

  void prepare_frame() override {
    if (species().size() > static_cast<std::size_t>(counter_.bins().species))
      make_room_for_species();
    counter_.prepare_frame();
  }

  double plan(cases::Plan& plan) override {
    choose_rdf(plan);
    if (!counter_.has_range()) choose_range();
    choose_species();
    plan.description.push_back(fmt::format(
        "{} in {}{}{}", has_rdf_ ? "g(r)" : "a histogram", counter_.plan(plan),
        species().empty() ? "" : fmt::format(", for the species {}", fmt::join(species(), ", ")),
        blocks_.count() > 1 ? fmt::format(", with errors from {} blocks", blocks_.count()) : ""));
    return 0;
  }

  std::int64_t end_of(std::size_t /*frame*/) const override { return counter_.end(); }
  Band piece_from(std::size_t /*frame*/, std::int64_t first) const override {
    return counter_.piece_from(first);
  }
  void run(std::size_t frame, Band piece) override {
    add_to(totals_[blocks_.of_frame(frame)], counter_.count(piece));
  }
  bool joins_pieces() const override { return true; }

  void report(cases::Report& report) const override {
    const Bins& bins = counter_.bins();
    const std::vector<double> slots = slots_of(&WeightedCounts::counts, all_blocks(), std::nullopt);
    const double count = std::accumulate(slots.begin() + 1, slots.end(), 0.0);
    report.columns.push_back({"in_bins", count});
    report.results["histogram"] = {{"bins", bins.count},
                                   {"range", {bins.low, bins.high}},
                                   {"pairs", static_cast<std::int64_t>(count)},
                                   {"rdf", has_rdf_},
                                   {"species", sorted_species()}};
  }

  Json save() const override {
    Json saved{{"species", species()}, {"census", census_.save()}};
    for (const WeightedCounts& block : totals_)
      saved["blocks"].push_back({{"counts", block.counts}, {"weights", block.weights}});
    return saved;
  }

  void restore(const Json& saved) override {
    // Release 0.1 saved only the counts, and surveyed every frame.
    if (saved.is_array()) return void(saved.get_to(totals_[0].counts));
    job_.source.number_species(saved.at("species"));
    census_.restore(saved.at("census"));
    for (std::size_t k = 0; k < totals_.size(); ++k)
      totals_[k] = {saved.at("blocks").at(k).at("counts"), saved.at("blocks").at(k).at("weights")};
  }

  void finish() override { curves().write(job_); }
  std::string picture() const override { return curves().draw(); }

 private:
  using Partners = std::optional<std::array<std::string, 2>>;  // two species, or else all points

  static constexpr const char* rdf_needs =
      "needs the Euclidean metric, no negative weight, and a cell that is periodic in every "
      "direction";

  const std::vector<std::string>& species() const { return job_.source.species_names(); }
  Band all_blocks() const { return {0, blocks_.count()}; }

  std::vector<std::string> sorted_species() const {
    return species().empty() ? species() : census_.species();
  }

  template <class Value>
  std::vector<double> slots_of(std::vector<Value> WeightedCounts::*member, Band blocks,
                               const Partners& partners) const {
    const auto number = [&](int end) {
      return static_cast<int>(std::ranges::find(species(), partners.value()[end]) -
                              species().begin());
    };
    std::vector<double> slots(counter_.bins().slots());
    const std::size_t first =
        partners ? Bins::histogram_of(number(0), number(1)) * slots.size() : 0;
    for (std::int64_t block = blocks.first; block < blocks.last; ++block) {
      const std::vector<Value>& sums = totals_[block].*member;
      for (std::size_t k = first;
           k < (partners ? std::min(first + slots.size(), sums.size()) : sums.size()); ++k)
        slots[k % slots.size()] += static_cast<double>(sums[k]);
    }
    double& at_zero = slots[counter_.bins().low > 0 ? 0 : 1];
    // During the run, not all of those pairs have been counted yet.
    if (has_rdf_)
      at_zero -= std::min(at_zero, census_.shared(blocks)[std::is_integral_v<Value> ? 0 : 1]);
    return slots;
  }

  std::vector<double> weighted_slots(Band blocks, const Partners& partners) const {
    return has_weights_ ? slots_of(&WeightedCounts::weights, blocks, partners)
                        : slots_of(&WeightedCounts::counts, blocks, partners);
  }

  Radial radial(Band blocks, const Partners& partners) const {
    return radial_of(
        weighted_slots(blocks, partners), counter_.edges(),
        partners ? census_.between((*partners)[0], (*partners)[1], blocks) : census_.of_all(blocks),
        job_.survey.dimensions);
  }

  void add_curves(Curves& curves, const Partners& partners) const {
    const std::string name = partners ? fmt::format("{}", fmt::join(*partners, "-")) : "all pairs";
    // b-a has the counts and the g(r) of a-b.
    const bool is_mirrored = partners && (*partners)[1] < (*partners)[0];
    const auto add = [&](const std::string& heading, const std::string& dataset,
                         const std::vector<double>& values, const std::vector<double>& errors) {
      const bool has_column = !is_mirrored || dataset == "coordination";
      curves.add(has_column ? heading + (partners ? "." + name : "") : "",
                 (partners ? "species/" : "") + dataset, values, errors, dataset == "counts");
    };
    const auto in_bins = [](std::vector<double> slots) {
      return slots.erase(slots.begin()), slots;
    };
    const auto errors_of = [&](std::vector<double> Radial::*member) {
      return blocks_.errors([&](int block) {
        return radial({block, block + 1}, partners).*member;
      });
    };
    // Of the sum over all frames, from each block's sum for one frame.
    const std::vector<double> sum_errors = blocks_.errors([&](int block) {
      std::vector<double> sums = in_bins(weighted_slots({block, block + 1}, partners));
      for (double& sum : sums) sum /= blocks_.share_of(block);
      return sums;
    });
    const std::vector<double> sums = in_bins(weighted_slots(all_blocks(), partners));
    const Radial whole = radial(all_blocks(), partners);
    add("count", "counts", in_bins(slots_of(&WeightedCounts::counts, all_blocks(), partners)),
        has_weights_ ? std::vector<double>() : sum_errors);
    if (has_weights_) add("weight", "weights", sums, sum_errors);
    if (has_rdf_) add("rdf", "rdf", whole.rdf, errors_of(&Radial::rdf));
    add("coordination", "coordination", whole.coordination, errors_of(&Radial::coordination));
    if (is_mirrored) return;
    if (has_rdf_) return curves.add_panel({"g(r)"}, {name, whole.rdf, errors_of(&Radial::rdf)});
    curves.add_panel({has_weights_ ? "weight in each bin" : "pairs in each bin", "",
                      counter_.is_logarithmic() && !has_negative_weights_},
                     {name, sums, sum_errors});
  }

  Curves curves() const {
    Curves curves{.name = "histogram", .species = sorted_species()};
    curves.set_bins("r", {"distance", job_.distance_unit(), counter_.is_logarithmic()},
                    counter_.edges());
    add_curves(curves, std::nullopt);
    for (const std::string& a : sorted_species()) {
      for (const std::string& b : sorted_species()) add_curves(curves, {{a, b}});
    }
    return curves;
  }

  bool can_have_rdf() const {
    return is_periodic_ && job_.metric.kind == MetricKind::euclidean && !has_negative_weights_;
  }

  void choose_rdf(cases::Plan& plan) {
    has_rdf_ = wants_rdf_.value_or(can_have_rdf());
    if (has_rdf_ && !can_have_rdf()) job_.deck.refuse(keys_.rdf.path, rdf_needs);
    if (!wants_rdf_ && !can_have_rdf() && has_some_period_)
      plan.warnings.push_back(fmt::format("there is no g(r), which {}", rdf_needs));
    if (is_flat_ && (has_rdf_ || has_some_period_) && wants_rdf_.value_or(true) &&
        !job_.deck.has(keys_.dimensions.path)) {
      plan.warnings.emplace_back(
          "all points have the same z; for the g(r) of a 2D run, set points.dimensions = 2");
    }
    if (has_rdf_ && census_.shared(all_blocks())[0] > 0) {
      plan.description.push_back(
          fmt::format("{} points are in both sets, and are not their own partners",
                      census_.shared(all_blocks())[0]));
    }
  }

  void choose_range() {
    // A cell that changes may shrink further in the frames to come, and images take longer.
    const bool may_shrink = half_periods_[0] < half_periods_[1] &&
                            std::ssize(job_.survey.frames) < job_.survey.frame_count;
    // The extent gets a little more, because the last edge is not in the last bin.
    const double high =
        has_rdf_ ? half_periods_[0] * (may_shrink ? 0.97 : 1) : job_.survey.extent * (1 + 1e-5);
    counter_.set_range(high > 0 ? high : 1);
    counter_.count_every_image(has_rdf_);
  }

  void choose_species() {
    const std::vector<std::string> names = census_.species();
    const bool are_few = names.size() >= 2 && names.size() <= 8;
    if (!wants_species_.value_or(job_.deck.is_implied() && are_few)) return make_room_for_species();
    if (names.empty()) {
      job_.deck.refuse(keys_.by_species.path,
                       "needs one set of points with species; for a table set points.species");
    }
    job_.source.number_species(names);
    make_room_for_species();
  }

  void make_room_for_species() {
    const std::int64_t count = std::max<std::int64_t>(std::ssize(species()), 1);
    if (species().size() > Census::most_species ||
        count * count * counter_.bins().slots() * blocks_.count() > most_counters) {
      job_.deck.refuse(
          count > 1 ? keys_.by_species.path : keys_.blocks.path,
          fmt::format("takes up to {} species, and {} bins over all their pairs and blocks",
                      Census::most_species, most_counters));
    }
    counter_.set_species(static_cast<int>(count));
  }

  Job& job_;
  const Keys& keys_;
  std::optional<bool> wants_rdf_, wants_species_;
  PairCounter counter_;
  Blocks blocks_;

  Census census_;
  bool is_periodic_ = true;
  bool has_some_period_ = false;
  bool is_flat_ = true;
  bool has_weights_ = false, has_negative_weights_ = false;
  std::array<double, 2> half_periods_{HUGE_VAL, 0};  // the least and the largest

  bool has_rdf_ = false;
  std::vector<WeightedCounts> totals_;  // by block
};

}  // namespace

std::unique_ptr<Task> make_histogram_task(deck::Deck& deck, const Keys& keys, Job& job) {
  return has_histogram(deck) ? std::make_unique<HistogramTask>(deck, keys, job) : nullptr;
}

}  // namespace kernos::pairs
