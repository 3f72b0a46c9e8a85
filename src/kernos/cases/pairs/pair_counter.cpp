#include "kernos/cases/pairs/pair_counter.hpp"

#include <fmt/format.h>

#include "kernos/device/runtime.hpp"
#include "kernos/pairs/cell_grid.hpp"

namespace kernos::pairs {

std::optional<std::array<double, 2>> read_range(deck::Deck& deck,
                                                const Key<std::vector<double>>& key) {
  const auto given = deck.find(key);
  if (!given) return std::nullopt;
  const std::array range{given->size() > 1 ? given->front() : 0, given->back()};
  if (given->size() > 2 || range[1] <= range[0])
    deck.refuse(key.path, "must be [low, high], with high above low");
  return range;
}

std::vector<double> edges_of(const Bins& bins) {
  std::vector<double> edges(bins.count + 1);
  for (int k = 0; k <= bins.count; ++k) edges[k] = bins.edge(k);
  return edges;
}

void add_to(WeightedCounts& totals, const WeightedCounts& part) {
  const auto add = [](auto& sums, const auto& more) {
    sums.resize(std::max(sums.size(), more.size()));
    std::ranges::transform(more, sums, sums.begin(), std::plus{});
  };
  add(totals.counts, part.counts);
  add(totals.weights, part.weights);
}

PairCounter::PairCounter(deck::Deck& deck, const Keys& keys, Job& job)
    : job_(job), bins_key_(keys.bins.path) {
  if (const auto given = deck.find(keys.edges)) {
    bins_key_ = keys.edges.path;
    edges_ = *given;
    if (edges_.size() < 2 ||
        std::ranges::adjacent_find(edges_, std::greater_equal{}) != edges_.end())
      deck.refuse(bins_key_, "must be two numbers or more, each above the one before");
    bins_ = {static_cast<int>(edges_.size()) - 1, edges_.front(), edges_.back()};
    has_range_ = true;
    is_even_ = false;
    is_logarithmic_ = deck.find(keys.scale) == "log";
  } else {
    const std::int64_t count = deck.get(keys.bins);
    if (count >= most_counters)
      deck.refuse(bins_key_, fmt::format("must be below {}", most_counters));
    const auto range = read_range(deck, keys.range);
    has_range_ = range.has_value();
    is_logarithmic_ = deck.find(keys.scale) == "log";
    is_even_ = !is_logarithmic_;
    bins_ = {static_cast<int>(count), range ? (*range)[0] : 0};
    set_range(range ? (*range)[1] : 1);
  }
  if (is_logarithmic_ && bins_.low == 0)
    deck.refuse(keys.scale.path,
                "needs bins that begin above 0, as with histogram.range = [0.1, 10]");
}

void PairCounter::set_range(double high) {
  bins_.high = high;
  edges_ = edges_of(bins_);
  for (int k = 1; k < bins_.count && is_logarithmic_; ++k)
    edges_[k] = std::pow(10, Bins{bins_.count, std::log10(bins_.low), std::log10(high)}.edge(k));
}

std::string PairCounter::plan(cases::Plan& plan) const {
  const double rounding = job_.precision == Precision::float32 ? 1e-6 : 1e-14;
  for (int k = 0; k < bins_.count; ++k) {
    if (edges_[k + 1] - edges_[k] >= rounding * edges_[k + 1]) continue;
    job_.deck.refuse(bins_key_,
                     fmt::format("makes bins narrower than {} precision resolves; use fewer",
                                 name_of(job_.precision)));
  }
  if (has_cells_) plan.memory += job_.cell_list_bytes() + 16.0 * job_.survey.most_points;
  return fmt::format("{} {}bins from {:g} to {:g}{}{}", bins_.count,
                     is_logarithmic_ ? "logarithmic " : "", bins_.low, bins_.high,
                     has_cells_ && has_range_ ? ", by a cell list" : "",
                     has_images_ ? ", with every image" : "");
}

// Where the kernel depends on the backend, the pieces do not, so that checkpoints can move.
void PairCounter::prepare_frame() {
  const Sample& sample = job_.source.sample();
  const PairSet pairs = sample.pairs();
  const auto all = static_cast<double>(pairs.size());
  const double share = has_range_ ? plan_cells(sample, job_.metric, bins_.high, 0).share : 1;
  const double candidates = share * static_cast<double>(PairSet::within(pairs.points).size());
  // The last edge is not in the last bin.
  const bool has_images =
      Reach(bins_.high * (1 - 1e-12), counts_images_).has_images(sample.lattice, job_.metric);
  const bool is_plain = is_even_ && !has_images && sample.weights.empty() &&
                        sample.exclusions.is_empty() && job_.metric.kind != MetricKind::angle;
  pieces_ = 1 + static_cast<std::int64_t>(candidates / Task::pairs_per_piece);
  // A candidate from a cell list costs a GPU about as much as three pairs in a tile, and a CPU less
  // than one, once they repay the sorting.
  const bool is_cheap = !backend_is_gpu() && all > 2e5 && all < Task::pairs_per_piece;
  const bool is_less_work = (is_cheap ? 1 : 3) * candidates < all;
  kernel_ = !is_plain ? Kernel::weighted : (is_less_work ? Kernel::near_pairs : Kernel::all_pairs);
  has_cells_ = has_cells_ || kernel_ != Kernel::all_pairs;
  has_images_ = has_images_ || has_images;
}

std::int64_t PairCounter::end() const {
  return kernel_ == Kernel::all_pairs ? job_.source.sample().pairs().rows : pieces_;
}

Band PairCounter::piece_from(std::int64_t first) const {
  if (kernel_ != Kernel::all_pairs) return {first, first + 1};
  return job_.source.sample().pairs().band_from(first, Task::pairs_per_piece);
}

WeightedCounts PairCounter::count(Band piece) const {
  const std::int64_t parts = ranks::count();
  const Band own = own_share({piece.first * parts, piece.last * parts});
  Solver& solver = *job_.solver;
  WeightedCounts part;
  if (kernel_ == Kernel::weighted) {
    part = solver.weighted_histogram({edges_, bins_.species, counts_images_}, own, pieces_ * parts);
  } else {
    part.counts = kernel_ == Kernel::near_pairs
                      ? solver.near_histogram(bins_, own, pieces_ * parts)
                      : solver.histogram(bins_, own_share(job_.source.sample().pairs(), piece));
  }
  ranks::sum({reinterpret_cast<std::uint64_t*>(part.counts.data()), part.counts.size()});
  if (!part.weights.empty()) ranks::sum(part.weights);
  return part;
}

}  // namespace kernos::pairs
