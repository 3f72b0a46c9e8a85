// A pairs run. One step is one band of one frame's triangle.
#include "simulation.hpp"

#include <fmt/format.h>

#include "kernos/io/matrix_file.hpp"
#include "kernos/pairs/solver.hpp"
#include "kernos/run/output_folder.hpp"
#include "point_source.hpp"

namespace kernos::pairs {
namespace {

using run::Json;

double disk_available(io::Path folder) {
  folder = std::filesystem::absolute(folder);
  while (!std::filesystem::exists(folder)) folder = folder.parent_path();
  return static_cast<double>(std::filesystem::space(folder).available);
}

class AllPairs final : public run::Simulation {
 public:
  AllPairs(deck::Deck& deck, const Keys& keys, run::Context context)
      : deck_(deck),
        context_(std::move(context)),
        source_(deck, keys),
        wants_matrix_(deck.get(keys.matrix)),
        wants_statistics_(deck.get(keys.statistics)) {
    deck.get(keys.metric);
    if (!wants_matrix_ && !wants_statistics_) {
      deck.refuse(keys.statistics.path, "leaves nothing to compute; set pairs.matrix = true");
    }
  }

  run::Plan plan(double memory_available) override {
    survey_ = source_.survey(context_.precision, memory_available);
    const std::int64_t largest = std::ranges::max(survey_.frame_sizes);
    if (largest > most_points)
      deck_.refuse(source_.key(), fmt::format("is above {} points", most_points));
    for (const std::int64_t size : survey_.frame_sizes) {
      frame_start_.push_back(frame_start_.back() + pair_count(size));
    }
    const auto value_bytes = static_cast<double>(bytes_of(context_.precision));
    const auto pairs = static_cast<double>(frame_start_.back());
    if (context_.saved != nullptr) {
      check_restart(*context_.saved);
    } else if (wants_matrix_) {
      require_disk(pairs * value_bytes);
    }

    run::Plan plan;
    const std::int64_t band = std::min(pair_count(largest), std::max(band_pairs(), largest));
    plan.memory = value_bytes * static_cast<double>(std::max(survey_.dimensions, 3) * largest +
                                                    (wants_matrix_ ? band : 0));
    run::require_memory(deck_, source_.key(), plan.memory, memory_available);
    for (Place place; place.frame < survey_.frame_sizes.size(); move_on(place)) ++plan.steps;
    plan.work_per_step = pairs / 1e9 / static_cast<double>(plan.steps);
    plan.rate_unit = "Gpair/s";
    const std::size_t frames = survey_.frame_sizes.size();
    plan.derived = {{"points", largest}, {"frames", frames}, {"dimensions", survey_.dimensions}};
    plan.description = {
        fmt::format("{}{} points in {}D, {}",
                    frames > 1 ? fmt::format("{} frames of up to ", frames) : "", largest,
                    survey_.dimensions, survey_.description),
        fmt::format(
            "{} pairs{}", frame_start_.back(),
            wants_matrix_ ? ", " + io::format_bytes(pairs * value_bytes) + " on disk" : "")};
    return plan;
  }

  void start(std::int64_t /*step*/) override {
    const Json* const saved = context_.saved;
    solver_ = make_solver(context_.precision);
    if (saved == nullptr) return;
    place_ = {saved->at("frame"), saved->at("row")};
    if (saved->at("count") > 0) {
      statistics_ = {saved->at("count"), saved->at("sum"), saved->at("min"), saved->at("max")};
    }
  }

  void open_outputs() override {
    if (!wants_matrix_) return;
    const bool single = context_.precision == Precision::float32;
    if (context_.saved != nullptr) {
      matrix_ = std::make_unique<io::MatrixFile>(matrix_path());
    } else {
      matrix_ = std::make_unique<io::MatrixFile>(
          matrix_path(), single ? Element::float32 : Element::float64, frame_start_);
    }
  }

  void advance(std::int64_t steps) override {
    for (std::int64_t k = 0; k < steps; ++k, move_on(place_)) {
      if (std::exchange(loaded_frame_, place_.frame) != place_.frame) {
        solver_->load(source_.frame(place_.frame));
      }
      const Band rows = band_at(place_);
      if (wants_statistics_) statistics_.add(solver_->statistics(rows));
      if (!matrix_) continue;
      const std::int64_t count = pair_count(survey_.frame_sizes[place_.frame], rows);
      band_.resize(count * bytes_of(context_.precision));
      solver_->compute_matrix(rows);
      solver_->read_matrix(band_.data());
      matrix_->write(pairs_done(), count, band_.data());
    }
  }

  run::Report report(bool /*with_sketch*/) override {
    run::Report report;
    report.columns = {{"pairs", static_cast<double>(pairs_done())}};
    report.results = {{"pairs", pairs_done()}};
    if (!wants_statistics_) return report;
    const double mean = statistics_.sum / static_cast<double>(statistics_.count);
    for (const auto& [name, value] :
         {std::pair("min", statistics_.min), {"max", statistics_.max}, {"mean", mean}}) {
      const auto known = statistics_.count > 0 ? std::optional(value) : std::nullopt;
      report.columns.push_back({name, known});
      report.results["distance"][name] = run::or_null(known);
    }
    return report;
  }

  Json save() override {
    if (matrix_) matrix_->flush();
    return {{"fingerprint", survey_.fingerprint},
            {"frame", place_.frame},
            {"row", place_.row},
            {"count", statistics_.count},
            {"sum", statistics_.sum},
            {"min", statistics_.min},
            {"max", statistics_.max}};
  }

  void finish(Json& /*results*/) override {
    if (matrix_) matrix_->finish();
  }

 private:
  struct Place {
    std::size_t frame = 0;
    std::int64_t row = 0;
  };

  // The same on every backend, so that a checkpoint can move between them.
  std::int64_t band_pairs() const { return wants_matrix_ ? 1 << 23 : 1 << 30; }

  Band band_at(const Place& place) const {
    const std::int64_t size = survey_.frame_sizes[place.frame];
    return size == 0 ? Band{} : band_from(size, place.row, band_pairs());
  }

  void move_on(Place& place) const {
    place.row = band_at(place).last;
    if (place.row == survey_.frame_sizes[place.frame]) place = {place.frame + 1, 0};
  }

  std::int64_t pairs_done() const {
    return frame_start_[place_.frame] +
           (place_.row > 0 ? row_start(survey_.frame_sizes[place_.frame], place_.row) : 0);
  }

  io::Path matrix_path() const { return run::OutputFolder(context_.folder).pairs(); }

  void require_disk(double bytes) const {
    const double available = disk_available(context_.folder);
    if (bytes <= available) return;
    deck_.refuse(
        "pairs.matrix",
        fmt::format("needs {} of disk, but {} is available; use fewer points, another --out, "
                    "or statistics alone",
                    io::format_bytes(bytes), io::format_bytes(available)));
  }

  void check_restart(const Json& saved) const {
    if (saved.at("fingerprint") != survey_.fingerprint) {
      deck_.refuse(source_.key(), "gives other points than the checkpoint's run had; start afresh");
    }
    if (wants_matrix_ && !(context_.continues_folder && io::MatrixFile::exists(matrix_path()))) {
      deck_.refuse("pairs.matrix",
                   "can only go on in the folder that holds the checkpoint and the "
                   "matrix so far; check --out");
    }
  }

  const deck::Deck& deck_;
  run::Context context_;
  PointSource source_;
  bool wants_matrix_;
  bool wants_statistics_;
  Survey survey_;
  std::vector<std::int64_t> frame_start_{0};

  std::unique_ptr<Solver> solver_;
  std::unique_ptr<io::MatrixFile> matrix_;
  std::vector<std::byte> band_;
  std::optional<std::size_t> loaded_frame_;
  Place place_;
  Statistics statistics_;
};

}  // namespace

std::unique_ptr<run::Simulation> make_simulation(deck::Deck& deck, const Keys& keys,
                                                 const run::Context& context) {
  return std::make_unique<AllPairs>(deck, keys, context);
}

}  // namespace kernos::pairs
