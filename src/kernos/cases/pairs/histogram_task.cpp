// The histogram of distances, over all pairs or by a cell list, whichever is less work.
#include <fmt/ranges.h>

#include <numeric>

#include "kernos/cases/pairs/census.hpp"
#include "kernos/cases/pairs/histogram_files.hpp"
#include "kernos/cases/pairs/task.hpp"
#include "kernos/pairs/cell_grid.hpp"

namespace kernos::pairs {
namespace {

using cases::Json;

constexpr std::int64_t most_counters = 1 << 22;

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
        length_unit_(
            deck.find(keys.length_unit).value_or(job.source.length_unit().value_or("length"))) {
    const std::int64_t count = deck.get(keys.bins);
    if (count >= most_counters)
      deck.refuse(keys.bins.path, fmt::format("must be below {}", most_counters));
    bins_.count = static_cast<int>(count);
    if (const auto range = deck.find(keys.range)) {
      bins_.low = range->size() > 1 ? range->front() : 0;
      bins_.high = range->back();
      if (range->size() > 2 || bins_.high <= bins_.low)
        deck.refuse(keys.range.path, "must be [low, high], with high above low");
      has_range_ = true;
    }
  }

  std::string name() const override { return "histogram"; }

  void look_at_frame() override {
    const Sample& sample = job_.source.sample();
    census_.add(sample, job_.source.species());
    is_periodic_ = is_periodic_ && sample.lattice.rank == sample.points.dimensions;
    is_flat_ = is_flat_ && lies_flat(sample.points);
    has_some_period_ = has_some_period_ || sample.lattice.rank > 0;
    if (sample.lattice.unique_range() < unique_range_) {
      unique_range_ = sample.lattice.unique_range();
      smallest_cell_ = job_.source.place();
    }
    // A candidate from a cell list costs about as much as three pairs in a tile.
    const double share = has_range_ ? plan_cells(sample, job_.metric, bins_.high, 0).share : 1;
    const double candidates =
        share * static_cast<double>(PairSet::within(sample.points.size()).size());
    const bool is_less_work = 3 * candidates < static_cast<double>(sample.pairs().size());
    near_pieces_.push_back(is_less_work ? 1 + static_cast<int>(candidates / pairs_per_piece) : 0);
  }

  double plan(cases::Plan& plan) override {
    choose_rdf(plan);
    // A little more, because the last edge is not in the last bin.
    if (!has_range_) bins_.high = has_rdf_ ? unique_range_ : job_.survey.extent * (1 + 1e-5);
    if (bins_.high == 0) bins_.high = 1;
    const double rounding = job_.precision == Precision::float32 ? 1e-6 : 1e-14;
    if ((bins_.high - bins_.low) / bins_.count < rounding * bins_.high) {
      job_.deck.refuse(keys_.bins.path,
                       fmt::format("makes bins narrower than {} precision resolves; use fewer",
                                   name_of(job_.precision)));
    }
    choose_species();
    counts_.resize(bins_.size());
    const bool has_cells = std::ranges::max(near_pieces_) > 0;
    if (has_cells) plan.memory += job_.cell_list_bytes();
    plan.description.push_back(fmt::format(
        "{} in {} bins from {:g} to {:g}{}{}", has_rdf_ ? "g(r)" : "a histogram", bins_.count,
        bins_.low, bins_.high, has_cells ? ", by a cell list" : "",
        species_.empty() ? "" : fmt::format(", for the species {}", fmt::join(species_, ", "))));
    return 0;
  }

  std::int64_t end_of(std::size_t frame) const override {
    return near_pieces_[frame] > 0 ? near_pieces_[frame] : job_.survey.frames[frame].rows;
  }
  Band piece_from(std::size_t frame, std::int64_t first) const override {
    if (near_pieces_[frame] > 0) return {first, first + 1};
    return job_.survey.frames[frame].band_from(first, pairs_per_piece);
  }

  void run(std::size_t frame, Band piece) override {
    const std::int64_t parts = ranks::count();
    const Counts part =
        near_pieces_[frame] > 0
            ? job_.solver->near_histogram(bins_,
                                          own_share({piece.first * parts, piece.last * parts}),
                                          near_pieces_[frame] * parts)
            : job_.solver->histogram(bins_, own_share(job_.survey.frames[frame], piece));
    std::vector<std::uint64_t> pooled(part.begin(), part.end());
    ranks::sum(pooled);
    std::ranges::transform(counts_, pooled, counts_.begin(), std::plus<std::int64_t>{});
  }

  bool joins_pieces() const override { return true; }

  void report(cases::Report& report) const override {
    const Counts slots = of_all_species();
    const std::int64_t count = std::accumulate(slots.begin() + 1, slots.end(), std::int64_t{0});
    report.columns.push_back({"in_bins", static_cast<double>(count)});
    report.results["histogram"] = {{"bins", bins_.count},
                                   {"range", {bins_.low, bins_.high}},
                                   {"pairs", count},
                                   {"rdf", has_rdf_},
                                   {"species", species_}};
  }

  Json save() const override { return counts_; }
  void restore(const Json& saved) override { counts_ = saved.get<Counts>(); }

  void finish() override { write_histogram(result(), job_.open_file(), job_.folder); }
  std::string picture() const override { return draw_histogram(result()); }

 private:
  Histogram result() const {
    const int dimensions = job_.survey.dimensions;
    Histogram histogram{bins_, has_rdf_,
                        radial_of(of_all_species(), bins_, census_.of_all(), dimensions), species_};
    for (int a = 0; a < std::ssize(species_); ++a) {
      for (int b = 0; b < std::ssize(species_); ++b) {
        const auto slots =
            std::span(counts_).subspan(Bins::histogram_of(a, b) * bins_.slots(), bins_.slots());
        histogram.by_species.push_back(
            radial_of(slots, bins_, census_.between(species_[a], species_[b]), dimensions));
      }
    }
    if (job_.metric.ignores_origin() && !job_.metric.is_standardised())
      histogram.unit = length_unit_ + (job_.metric.kind == MetricKind::sqeuclidean ? "²" : "");
    return histogram;
  }

  void choose_rdf(cases::Plan& plan) {
    const bool is_possible = is_periodic_ && job_.metric.kind == MetricKind::euclidean;
    const std::string need =
        "needs the Euclidean metric, and a cell that is periodic in every direction";
    has_rdf_ = wants_rdf_.value_or(is_possible);
    if (has_rdf_ && !is_possible) job_.deck.refuse(keys_.rdf.path, need);
    if (!wants_rdf_ && !is_possible && has_some_period_)
      plan.warnings.push_back("there is no g(r), which " + need);
    if (is_flat_ && (has_rdf_ || has_some_period_) && wants_rdf_.value_or(true) &&
        !job_.deck.has(keys_.dimensions.path)) {
      plan.warnings.emplace_back(
          "all points have the same z; for the g(r) of a 2D run, set points.dimensions = 2");
    }
    if (has_rdf_ && census_.shared() > 0) {
      plan.description.push_back(fmt::format(
          "{} points are in both sets, and are not their own partners", census_.shared()));
    }
    if (has_rdf_ && has_range_ && bins_.high > unique_range_ * (1 + 1e-12)) {
      job_.deck.refuse(
          keys_.range.path,
          fmt::format("is too long for g(r): the cell of {} supports {}, half its shortest "
                      "period; lower it, or set {}",
                      smallest_cell_, unique_range_,
                      is_flat_ ? "points.dimensions = 2" : "histogram.rdf = false"));
    }
  }

  void choose_species() {
    const std::vector<std::string> names = census_.species();
    const bool are_few = names.size() >= 2 && names.size() <= 8;
    if (!wants_species_.value_or(job_.deck.is_implied() && are_few)) return;
    if (names.empty()) {
      job_.deck.refuse(keys_.by_species.path,
                       "needs one set of points with species; for a table set points.species");
    }
    const std::int64_t count = std::ssize(names);
    if (names.size() > Census::most_species || count * count * bins_.slots() > most_counters) {
      job_.deck.refuse(keys_.by_species.path,
                       fmt::format("takes up to {} species, and {} bins over all their pairs",
                                   Census::most_species, most_counters));
    }
    species_ = names;
    bins_.species = static_cast<int>(count);
    job_.source.number_species(names);
  }

  Counts of_all_species() const {
    Counts slots(bins_.slots());
    for (std::size_t k = 0; k < counts_.size(); ++k) slots[k % slots.size()] += counts_[k];
    std::int64_t& at_zero = slots[bins_.low > 0 ? 0 : 1];
    // During the run, not all of those pairs have been counted yet.
    if (has_rdf_) at_zero -= std::min(at_zero, census_.shared());
    return slots;
  }

  Job& job_;
  const Keys& keys_;
  std::optional<bool> wants_rdf_, wants_species_;
  std::string length_unit_;
  bool has_range_ = false;
  Bins bins_;

  Census census_;
  bool is_periodic_ = true;
  bool has_some_period_ = false;
  bool is_flat_ = true;
  double unique_range_ = std::numeric_limits<double>::infinity();
  std::string smallest_cell_;
  std::vector<int> near_pieces_;  // by frame; 0 for all pairs

  bool has_rdf_ = false;
  std::vector<std::string> species_;
  Counts counts_;
};

}  // namespace

std::unique_ptr<Task> make_histogram_task(deck::Deck& deck, const Keys& keys, Job& job) {
  if (!deck.has("histogram") && !(deck.is_implied() && !deck.has("neighbors"))) return nullptr;
  return std::make_unique<HistogramTask>(deck, keys, job);
}

}  // namespace kernos::pairs
