// A catalogue's correlation function against its randoms, by the estimator of Landy and Szalay.
// The two are the species of one set, so one pass counts DD, DR and RR.
#include <fmt/format.h>

#include <numeric>

#include "kernos/cases/pairs/curves.hpp"
#include "kernos/cases/pairs/pair_counter.hpp"
#include "kernos/pairs/radial.hpp"

namespace kernos::pairs {
namespace {

using cases::Json;

class CorrelationTask final : public Task {
 public:
  CorrelationTask(deck::Deck& deck, const Keys& keys, Job& job)
      : job_(job), counter_(deck, keys, job) {
    if (!counter_.has_range()) deck.refuse("randoms", "needs histogram.range or histogram.edges");
    counter_.set_species(2);
    totals_.counts.resize(counter_.bins().size());
  }

  std::string name() const override { return "correlation"; }

  void look_at_frame(std::size_t /*frame*/) override {
    const Sample& sample = job_.source.sample();
    if (job_.source.frame_count() > 1)
      job_.deck.refuse("randoms", "takes one frame; choose it with points.start and points.stop");
    randoms_ = job_.source.frame().randoms;
    all_pairs_ = pair_weights(sample, {sample.species.begin(), sample.species.end()}, 2);
    if (!(std::ranges::min(all_pairs_) > 0))
      job_.deck.refuse("randoms",
                       "and the catalogue each need two points or more, with weights that add up "
                       "to more than 0");
  }

  void prepare_frame() override { counter_.prepare_frame(); }

  double plan(cases::Plan& plan) override {
    plan.description.push_back(fmt::format("the correlation of {} points against {} randoms, in {}",
                                           points(), randoms_, counter_.plan(plan)));
    return 0;
  }

  std::int64_t end_of(std::size_t /*frame*/) const override { return counter_.end(); }
  Band piece_from(std::size_t /*frame*/, std::int64_t first) const override {
    return counter_.piece_from(first);
  }
  void run(std::size_t /*frame*/, Band piece) override {
    add_to(totals_, counter_.count(piece));
    is_done_ = piece.last == counter_.end();
  }
  bool joins_pieces() const override { return true; }

  void report(cases::Report& report) const override {
    const Bins& bins = counter_.bins();
    report.results["points"] = points();
    report.results["randoms"] = randoms_;
    report.results["correlation"] = {{"bins", bins.count}, {"range", {bins.low, bins.high}}};
    for (int kind = 0; kind < 3; ++kind) {
      const std::vector<double> counts = in_bins(totals_.counts, kind);
      report.results["correlation"][kinds[kind]] =
          std::llround(std::accumulate(counts.begin(), counts.end(), 0.0));
    }
    if (const auto empty = std::ranges::count(in_bins(totals_.counts, 2), 0);
        empty > 0 && is_done_) {
      report.warnings["randoms"] = fmt::format(
          "{} of the {} bins hold no pair of randoms, and so have no correlation; widen them, or "
          "give more randoms",
          empty, bins.count);
    }
  }

  Json save() const override { return {{"counts", totals_.counts}, {"weights", totals_.weights}}; }
  void restore(const Json& saved) override { totals_ = {saved.at("counts"), saved.at("weights")}; }

  void finish() override { curves().write(job_); }
  std::string picture() const override { return curves().draw(); }

 private:
  static constexpr std::array kinds{"dd", "dr", "rr"};  // in the order of Bins

  std::int64_t points() const { return job_.survey.most_points - randoms_; }

  template <class Value>
  std::vector<double> in_bins(const std::vector<Value>& slots, int kind) const {
    const auto end = slots.begin() + (kind + 1) * counter_.bins().slots();
    return {end - counter_.bins().count, end};
  }

  Curves curves() const {
    Curves curves{"correlation"};
    const bool is_angle = job_.metric.kind == MetricKind::angle;
    curves.set_bins(
        "r", {is_angle ? "angle" : "distance", job_.distance_unit(), counter_.is_logarithmic()},
        counter_.edges());
    std::array<std::vector<double>, 3> shares;
    for (int kind = 0; kind < 3; ++kind) {
      const std::string heading = kinds[kind];
      shares[kind] = in_bins(totals_.counts, kind);
      curves.add(heading, heading, shares[kind], {}, true);
      if (!totals_.weights.empty())
        curves.add(heading + "_weight", heading + "_weights",
                   shares[kind] = in_bins(totals_.weights, kind));
      for (double& share : shares[kind]) share /= all_pairs_[kind];
    }
    const auto& [dd, dr, rr] = shares;
    std::vector<double> xi(dd.size());
    std::vector<double> errors = in_bins(totals_.counts, 0);
    for (std::size_t k = 0; k < xi.size(); ++k) {
      xi[k] = rr[k] != 0 ? (dd[k] - 2 * dr[k] + rr[k]) / rr[k] : std::nan("");
      errors[k] = std::abs(1 + xi[k]) / std::sqrt(errors[k]);
    }
    curves.add("xi", "xi", xi);
    curves.add("poisson_error", "poisson_error", errors);
    const std::string symbol = is_angle ? "w(θ)" : "ξ(r)";
    if (counter_.is_logarithmic())
      curves.add_panel({symbol, "", true}, {"where it is above 0", xi, errors});
    curves.add_panel({symbol}, {"Landy-Szalay, with Poisson's errors", xi, errors});
    return curves;
  }

  Job& job_;
  PairCounter counter_;
  std::int64_t randoms_ = 0;
  std::vector<double> all_pairs_;  // the weight of each kind
  WeightedCounts totals_;
  bool is_done_ = false;
};

}  // namespace

std::unique_ptr<Task> make_correlation_task(deck::Deck& deck, const Keys& keys, Job& job) {
  return std::make_unique<CorrelationTask>(deck, keys, job);
}

}  // namespace kernos::pairs
