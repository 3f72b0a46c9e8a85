// A pairs run: for each frame, each task in turn, piece by piece.
#include <fmt/format.h>

#include "kernos/cases/kind.hpp"
#include "kernos/cases/pairs/datasets.hpp"
#include "kernos/cases/pairs/task.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::pairs {
namespace {

using cases::Json;

Metric read_metric(deck::Deck& deck, const Keys& keys) {
  Metric metric{metric_named(deck.get(keys.metric))};
  if (metric.kind == MetricKind::minkowski) metric.power = deck.get(keys.power);
  return metric;
}

Job make_job(deck::Deck& deck, const Keys& keys, const cases::Context& context) {
  const Metric metric = read_metric(deck, keys);
  return {deck, context.precision, metric, context.folder, {deck, keys, metric}};
}

// Format 1 has none.
io::Ledger ledger_in(const Json& saved) { return saved.value("written", io::Ledger{}); }

class Pairs final : public cases::Simulation {
 public:
  Pairs(deck::Deck& deck, const Keys& keys, cases::Context context)
      : context_(std::move(context)), job_(make_job(deck, keys, context_)) {
    for (const auto make :
         {make_statistics_task, make_matrix_task, make_histogram_task, make_neighbour_task}) {
      if (std::unique_ptr<Task> task = make(deck, keys, job_)) tasks_.push_back(std::move(task));
    }
    if (tasks_.empty()) {
      deck.refuse(keys.statistics.path,
                  "leaves nothing to compute; ask for a matrix, a histogram or neighbours");
    }
  }

  cases::Plan plan(double memory_available) override {
    const Survey& survey = job_.survey =
        survey_frames(job_.deck, job_.source, job_.metric, job_.precision, [&] {
          for (const auto& task : tasks_) task->look_at_frame();
        });
    pair_starts_ = survey.starts([](const PairSet& frame) { return frame.size(); });
    const std::size_t frames = survey.frames.size();
    cases::Plan plan;
    plan.derived = {
        {"points", survey.most_rows()}, {"frames", frames}, {"dimensions", survey.dimensions}};
    if (job_.source.has_two_sets()) plan.derived["other_points"] = survey.frames[0].columns(0);
    plan.description = {
        fmt::format("{}{} points in {}D, {}",
                    frames > 1 ? fmt::format("{} frames of up to ", frames) : "",
                    survey.most_rows(), survey.dimensions, job_.source.description()),
        fmt::format("{} pairs, {}", pair_starts_.back(),
                    job_.source.sample().lattice.rank > 0 ? "by their nearest images"
                                                          : "with no periodic cell")};
    plan.memory = static_cast<double>(8 + bytes_of(job_.precision)) *
                  std::max(survey.dimensions, 3) * survey.most_points();
    double disk = 0;
    for (const auto& task : tasks_) disk += task->plan(plan);
    cases::require_memory(job_.deck, job_.source.key(), plan.memory, memory_available);
    ranks::on_first(
        [&] { context_.saved != nullptr ? check_restart(*context_.saved) : require_room(disk); });
    if (disk > 0)
      plan.description.push_back(io::format_bytes(disk) +
                                 (job_.folder ? " on disk" : " of results"));

    for (Place place; place.frame < frames; move_on(place)) ++plan.steps;
    plan.work_per_step =
        static_cast<double>(pair_starts_.back()) / 1e9 / static_cast<double>(plan.steps);
    plan.rate_unit = "Gpair/s";
    return plan;
  }

  void start(std::int64_t /*step*/) override {
    job_.solver = make_solver(job_.precision, job_.metric);
    const Json* const saved = context_.saved;
    if (saved == nullptr) return;
    place_ = {saved->at("frame"), saved->at("task"), saved->at("done")};
    for (const auto& task : tasks_) task->restore(saved->at(task->name()));
  }

  void open_outputs() override {
    if (!writes_as_it_goes()) return;
    const bool goes_on = context_.saved != nullptr;
    ranks::on_first([&] {
      job_.open_file(goes_on ? std::optional(ledger_in(*context_.saved)) : std::nullopt);
      for (const auto& task : tasks_) {
        if (!goes_on) task->lay_out();
      }
    });
  }

  void advance(std::int64_t steps) override {
    for (std::int64_t k = 0; k < steps; ++k, move_on(place_)) {
      if (std::exchange(loaded_frame_, place_.frame) != place_.frame)
        job_.solver->load(job_.source.sample_at(static_cast<std::int64_t>(place_.frame)));
      Task& task = *tasks_[place_.task];
      const std::int64_t first = place_.done;
      // Many GPUs would get too little from one piece.
      for (; k + 1 < steps && task.joins_pieces() &&
             piece_at(place_).last < task.end_of(place_.frame);
           ++k)
        move_on(place_);
      task.run(place_.frame, {first, piece_at(place_).last});
    }
  }

  cases::Report report() override {
    cases::Report report;
    report.columns = {{"frames", static_cast<double>(place_.frame)},
                      {"pairs", static_cast<double>(pair_starts_[place_.frame])}};
    report.results = {{"pairs", pair_starts_[place_.frame]}};
    for (const auto& task : tasks_) task->report(report);
    return report;
  }

  Json save() override {
    ranks::together([this] {
      if (job_.file) job_.file->sync();
    });
    Json saved{{"fingerprint", job_.survey.fingerprint},
               {"frame", place_.frame},
               {"task", place_.task},
               {"done", place_.done}};
    if (job_.file) saved["written"] = job_.file->ledger();
    for (const auto& task : tasks_) saved[task->name()] = task->save();
    return saved;
  }

  std::unique_ptr<cases::Fields> fields() override {
    if (!has_finished_) throw InputError("pairs have fields only at their end; run the case first");
    return datasets_of(finished_file_ ? &*finished_file_ : job_.file.get());
  }

  std::string picture() override {
    std::string png;
    for (const auto& task : tasks_) {
      if (has_finished_ && png.empty()) png = task->picture();
    }
    return png;
  }

  void finish(const io::History* /*history*/) override {
    ranks::on_first([this] {
      for (const auto& task : tasks_) task->finish();
      if (job_.file) job_.file->finish();
      if (job_.file && job_.folder)
        finished_file_.emplace(job_.folder->pairs(), io::Hdf5File::Mode::read);
    });
    has_finished_ = true;
  }

 private:
  struct Place {
    std::size_t frame = 0;
    std::size_t task = 0;
    std::int64_t done = 0;
  };

  Band piece_at(const Place& place) const {
    const Task& task = *tasks_[place.task];
    return task.end_of(place.frame) == 0 ? Band{} : task.piece_from(place.frame, place.done);
  }

  void move_on(Place& place) const {
    place.done = piece_at(place).last;
    if (place.done == tasks_[place.task]->end_of(place.frame))
      place = {place.frame, place.task + 1, 0};
    if (place.task == tasks_.size()) place = {place.frame + 1, 0, 0};
  }

  bool writes_as_it_goes() const { return std::ranges::any_of(tasks_, &Task::writes_as_it_goes); }

  void require_room(double bytes) const {
    if (const auto lack = job_.lack_of_room(bytes)) {
      job_.deck.refuse(
          job_.source.key(),
          fmt::format(
              "needs {}; use fewer points, another --out, or a histogram in place of a matrix",
              *lack));
    }
  }

  void check_restart(const Json& saved) const {
    if (saved.at("fingerprint") != job_.survey.fingerprint)
      job_.deck.refuse(job_.source.key(),
                       "gives other points than the checkpoint's run had; start afresh");
    if (writes_as_it_goes() && !(context_.continues_folder && job_.folder &&
                                 io::GrowingFile::exists(job_.folder->pairs()))) {
      job_.deck.refuse(job_.source.key(),
                       "can only go on in the folder that holds the checkpoint and pairs.h5 so "
                       "far; check --out");
    }
    try {
      if (writes_as_it_goes())
        io::GrowingFile::verify(job_.folder.value().pairs(), ledger_in(saved));
    } catch (const std::runtime_error& error) {
      throw InputError(
          fmt::format("--restart: the results so far are damaged: {}; start afresh with --force",
                      error.what()));
    }
  }

  cases::Context context_;
  Job job_;
  std::vector<std::unique_ptr<Task>> tasks_;
  std::vector<std::int64_t> pair_starts_;
  std::optional<std::size_t> loaded_frame_;
  Place place_;
  bool has_finished_ = false;
  std::optional<io::Hdf5File> finished_file_;  // kept open, since a later run may take its name
};

// The deck that a file of points stands for, when it is given in place of one.
std::optional<std::string> deck_for_points(const io::Path& file) {
  const std::string ending = io::lower_case(file.extension().string());
  const bool is_data = ending.empty() ? std::filesystem::is_regular_file(file) &&
                                            io::frame_format_of(file) == io::FrameFormat::lammps
                                      : ending != ".toml";
  return is_data ? std::optional("points.file = " + deck::quoted(file.string())) : std::nullopt;
}

}  // namespace
}  // namespace kernos::pairs

kernos::cases::Kind kernos::cases::pairs_kind() {
  return {.name = "kernos-pairs",
          .summary = "Distances between points: statistics, matrices, g(r) and neighbours",
          .has_snapshots = false,
          .declare_keys = declare<pairs::Keys, pairs::Pairs>,
          .deck_for_data = pairs::deck_for_points};
}
