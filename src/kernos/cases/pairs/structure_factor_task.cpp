// S(q), as the mean of |density|² over the cell's wave vectors in each bin. A piece is a band of
// their runs.
#include <fmt/ranges.h>

#include <numbers>

#include "kernos/cases/pairs/blocks.hpp"
#include "kernos/cases/pairs/curves.hpp"
#include "kernos/cases/pairs/pair_counter.hpp"
#include "kernos/core/vector.hpp"
#include "kernos/pairs/waves.hpp"

namespace kernos::pairs {
namespace {

using cases::Json;

class StructureFactorTask final : public Task {
 public:
  StructureFactorTask(deck::Deck& deck, const Keys& keys, Job& job)
      : job_(job),
        keys_(keys),
        range_(read_range(deck, keys.wave_range)),
        wants_partials_(deck.find(keys.partials)),
        blocks_(deck, keys.wave_blocks, job),
        sums_(blocks_.count()) {
    constexpr std::int64_t most_bins = 1 << 16;
    if (deck.get(keys.wave_bins) > most_bins)
      deck.refuse(keys.wave_bins.path, fmt::format("must be at most {}", most_bins));
    bins_.count = static_cast<int>(deck.get(keys.wave_bins));
    if (job.source.has_two_sets() || deck.has(keys.exclude.path) ||
        job.metric.kind != MetricKind::euclidean)
      deck.refuse("structure_factor",
                  "takes all pairs of one set, with the Euclidean metric; remove [other], "
                  "pairs.exclude and pairs.metric");
  }

  std::string name() const override { return "structure_factor"; }

  void look_at_frame(std::size_t frame) override {
    const Sample& sample = job_.source.sample();
    const Lattice& lattice = sample.lattice;
    const Species& species = job_.source.frame().species;
    blocks_.of_frame(frame);
    if (lattice.rank != sample.points.dimensions)
      job_.deck.refuse(
          "structure_factor",
          fmt::format(
              "needs a cell that is periodic in every direction, which {} lacks; set points.box",
              job_.source.place()));
    if (frame == 0) choose_from_first_frame();
    if (has_partials_ && std::ssize(species.of_points) != sample.points.size())
      job_.deck.refuse(keys_.partials.path,
                       "needs points with species; for a table set points.species");
    for (const std::string& own : has_partials_ ? species.names : std::vector<std::string>())
      place_among(species_, own);
    if (species_.size() > most_species)
      job_.deck.refuse(keys_.partials.path, fmt::format("takes up to {} species", most_species));
    double count = 0.5;
    for (int k = 0; k < lattice.rank; ++k)
      count *= 1 + bins_.high * norm(lattice.basis[k]) / std::numbers::pi;
    if (count > 1e9)
      job_.deck.refuse(
          keys_.wave_range.path,
          fmt::format("reaches about {:.1g} wave vectors; lower it, and mind that it is in 1/{}",
                      count, job_.length_unit));
  }

  void prepare_frame() override {
    const Lattice& lattice = job_.source.sample().lattice;
    if (std::exchange(basis_, lattice.basis) != lattice.basis)
      runs_ = wave_runs(lattice, bins_.low, bins_.high);
    if (runs_.empty()) {
      job_.deck.refuse(
          keys_.wave_range.path,
          fmt::format("holds none of the wave vectors of {}, the least of which is about {:.3g}",
                      job_.source.place(), wave_number(lattice, {1, 0, 0}, 0)));
    }
  }

  double plan(cases::Plan& plan) override {
    plan.memory += 32.0 * job_.survey.most_points + 0x1p25 + 0x1p27;
    plan.description.push_back(fmt::format(
        "S(q) in {} bins from {:g} to {:g}{}", bins_.count, bins_.low, bins_.high,
        has_partials_ ? fmt::format(", with partials for {}", fmt::join(sorted_species(), ", "))
                      : ""));
    return 0;
  }

  std::int64_t end_of(std::size_t /*frame*/) const override { return std::ssize(runs_); }
  Band piece_from(std::size_t frame, std::int64_t first) const override {
    const std::int64_t points = std::max(job_.survey.frames[frame].points, 1 << 12);
    return {first, std::min(first + divide_up(pairs_per_piece / WaveRun::length, points),
                            std::ssize(runs_))};
  }

  void run(std::size_t frame, Band piece) override {
    const Band own = own_share(piece);
    std::vector<double> part = measure({runs_.begin() + own.first, runs_.begin() + own.last});
    ranks::sum(part);
    std::vector<double>& sums = sums_[blocks_.of_frame(frame)];
    sums.resize(std::max(sums.size(), part.size()));
    std::ranges::transform(part, sums, sums.begin(), std::plus{});
  }

  void report(cases::Report& report) const override {
    const std::vector<double> values = means(total, all_blocks());
    const std::vector<double> numbers = means(wave_numbers, all_blocks());
    Json peak;
    for (int k = 0; k < bins_.count; ++k) {
      if (values[k] > (peak.is_null() ? -1 : peak["s"].get<double>()))
        peak = {{"q", numbers[k]}, {"s", values[k]}};
    }
    report.results["structure_factor"] = {{"bins", bins_.count},
                                          {"range", {bins_.low, bins_.high}},
                                          {"peak", peak},
                                          {"species", sorted_species()}};
  }

  Json save() const override { return {{"species", species_}, {"sums", sums_}}; }
  void restore(const Json& saved) override {
    saved.at("species").get_to(species_);
    saved.at("sums").get_to(sums_);
  }

  void finish() override { curves().write(job_); }
  std::string picture() const override { return curves().draw(); }

 private:
  static constexpr std::size_t most_species = 16;

  // Each has a sum for every bin. The partials follow, in the order of Bins.
  enum Row { vectors, wave_numbers, total, first_partial };

  Band all_blocks() const { return {0, blocks_.count()}; }

  std::vector<std::string> sorted_species() const {
    std::vector<std::string> names = species_;
    std::ranges::sort(names);
    return names;
  }

  void choose_from_first_frame() {
    const Sample& sample = job_.source.sample();
    const std::size_t species = job_.source.frame().species.names.size();
    has_partials_ = wants_partials_.value_or(species >= 2 && species <= 8);
    const auto points = static_cast<double>(std::max<std::int64_t>(sample.points.size(), 1));
    const double spacing =
        std::pow(sample.lattice.volume() / points, 1.0 / sample.points.dimensions);
    const auto [low, high] = range_.value_or(std::array{0.0, 15 / spacing});
    bins_ = {bins_.count, low, high};
  }

  // For each species, or for all points as one, over the root of the squared weights' sum.
  std::vector<std::vector<std::complex<double>>> modes_of(const std::vector<WaveRun>& runs) {
    const Sample& sample = job_.source.sample();
    const Species& species = job_.source.frame().species;
    auto squares = static_cast<double>(sample.weights.empty() ? sample.points.size() : 0);
    for (const double weight : sample.weights) squares += weight * weight;
    if (!(squares > 0)) return {};
    std::vector<std::vector<Scatterer>> groups(std::max<std::size_t>(species_.size(), 1));
    for (std::int64_t k = 0; k < sample.points.size(); ++k) {
      Scatterer point{{}, (sample.weights.empty() ? 1 : sample.weights[k]) / std::sqrt(squares)};
      for (int axis = 0; axis < 3; ++axis)
        point.fractions[axis] = dot(sample.points.place(k), sample.lattice.duals[axis]);
      groups[has_partials_ ? place_among(species_, species.names[species.of_points[k]]) : 0]
          .push_back(point);
    }
    std::vector<std::vector<std::complex<double>>> modes(groups.size());
    std::ranges::transform(groups, modes.begin(),
                           [&](const auto& group) { return density_modes(group, runs); });
    return modes;
  }

  std::vector<double> measure(const std::vector<WaveRun>& runs) {
    const auto modes = modes_of(runs);
    const auto groups = static_cast<int>(modes.size());
    const std::vector<double> edges = edges_of(bins_);
    std::vector<double> sums(
        static_cast<std::size_t>(first_partial + Bins::histogram_of(groups, 0)) * bins_.count);
    for (std::size_t k = 0; groups > 0 && k < modes[0].size(); ++k) {
      const double number = wave_number(job_.source.sample().lattice, runs[k / WaveRun::length],
                                        static_cast<int>(k % WaveRun::length));
      const auto bin =
          static_cast<int>(std::ranges::upper_bound(edges, number) - edges.begin()) - 1;
      if (bin < 0 || bin == bins_.count) continue;
      const auto add = [&](int row, double value) { sums[row * bins_.count + bin] += value; };
      std::complex<double> whole;
      for (int a = 0; a < groups; ++a) {
        whole += modes[a][k];
        for (int b = 0; b <= a; ++b)
          add(first_partial + Bins::histogram_of(a, b),
              (modes[a][k] * std::conj(modes[b][k])).real());
      }
      add(vectors, 1);
      add(wave_numbers, number);
      add(total, std::norm(whole));
    }
    return sums;
  }

  std::vector<double> sums_of(int row, Band blocks) const {
    std::vector<double> sums(bins_.count);
    for (std::int64_t block = blocks.first; block < blocks.last; ++block) {
      for (int k = 0; k < bins_.count && row * bins_.count < std::ssize(sums_[block]); ++k)
        sums[k] += sums_[block][row * bins_.count + k];
    }
    return sums;
  }

  // NaN in a bin that has no wave vector.
  std::vector<double> means(int row, Band blocks) const {
    std::vector<double> sums = sums_of(row, blocks);
    std::ranges::transform(sums, sums_of(vectors, blocks), sums.begin(), std::divides{});
    return sums;
  }

  Curves curves() const {
    Curves curves{.name = "structure_factor", .species = sorted_species()};
    curves.set_bins("q", {"wave number", "1/" + job_.length_unit}, edges_of(bins_));
    curves.add("mean_q", "mean_q", means(wave_numbers, all_blocks()));
    curves.add("vectors", "vectors", sums_of(vectors, all_blocks()), {}, true);
    const auto add = [&](int row, const std::string& name, bool is_shown) {
      const std::vector<double> errors = blocks_.errors([&](int block) {
        return means(row, {block, block + 1});
      });
      const bool is_total = row == total;
      curves.add(is_total ? "s" : (is_shown ? "s." + name : ""), is_total ? "s" : "species/s",
                 means(row, all_blocks()), errors);
      if (is_shown) curves.add_panel({"S(q)"}, {name, means(row, all_blocks()), errors});
    };
    add(total, "all points", true);
    std::vector<std::string> names = species_;
    for (const std::string& a : curves.species) {
      for (const std::string& b : curves.species)
        add(first_partial + Bins::histogram_of(place_among(names, a), place_among(names, b)),
            fmt::format("{}-{}", a, b), a <= b);
    }
    return curves;
  }

  Job& job_;
  const Keys& keys_;
  std::optional<std::array<double, 2>> range_;
  std::optional<bool> wants_partials_;
  Blocks blocks_;
  Bins bins_;
  bool has_partials_ = false;
  std::vector<std::string> species_;  // as they came
  std::array<Vector3, 3> basis_{};    // for which the runs are
  std::vector<WaveRun> runs_;
  std::vector<std::vector<double>> sums_;  // by block
};

}  // namespace

std::unique_ptr<Task> make_structure_factor_task(deck::Deck& deck, const Keys& keys, Job& job) {
  return deck.has("structure_factor") ? std::make_unique<StructureFactorTask>(deck, keys, job)
                                      : nullptr;
}

}  // namespace kernos::pairs
