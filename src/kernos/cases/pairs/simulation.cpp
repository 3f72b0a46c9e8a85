// A pairs run: for each frame, each task in turn, piece by piece.
#include <fmt/format.h>

#include "kernos/cases/kind.hpp"
#include "kernos/cases/pairs/datasets.hpp"
#include "kernos/cases/pairs/shown_points.hpp"
#include "kernos/core/hash.hpp"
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
  const bool uses_weights = has_histogram(deck) || deck.has("structure_factor");
  return {deck, context.precision, metric, context.folder, {deck, keys, metric, uses_weights}};
}

// Format 1 has none.
io::Ledger ledger_in(const Json& saved) { return saved.value("written", io::Ledger{}); }

class Pairs final : public cases::Simulation {
 public:
  Pairs(deck::Deck& deck, const Keys& keys, cases::Context context)
      : context_(std::move(context)), job_(make_job(deck, keys, context_)) {
    job_.length_unit =
        deck.find(keys.length_unit).value_or(job_.source.reader().length_unit().value_or("length"));
    if (deck.has("randoms")) {
      tasks_.push_back(make_correlation_task(deck, keys, job_));
      return;
    }
    for (const auto make : {make_statistics_task, make_matrix_task, make_histogram_task,
                            make_neighbour_task, make_structure_factor_task, make_cluster_task}) {
      if (std::unique_ptr<Task> task = make(deck, keys, job_)) tasks_.push_back(std::move(task));
    }
    if (tasks_.empty()) {
      deck.refuse(
          keys.statistics.path,
          "leaves nothing to compute; ask for a matrix, a histogram, neighbours, S(q) or clusters");
    }
  }

  cases::Plan plan(double memory_available) override {
    survey_frames();
    const Survey& survey = job_.survey;
    cases::Plan plan;
    plan.derived = {{"frames", survey.frame_count}, {"dimensions", survey.dimensions}};
    if (job_.source.has_two_sets()) plan.derived["other_points"] = survey.frames[0].columns(0);
    plan.description = describe_points();
    plan.memory = static_cast<double>(8 + bytes_of(job_.precision)) *
                  std::max(survey.dimensions, 3) * survey.most_points;
    double disk = 0;
    for (const auto& task : tasks_) disk += task->plan(plan);
    cases::require_memory(job_.deck, job_.source.key(), plan.memory, memory_available);
    ranks::on_first(
        [&] { context_.saved != nullptr ? check_restart(*context_.saved) : require_room(disk); });
    if (disk > 0)
      plan.description.push_back(io::format_bytes(disk) +
                                 (job_.folder ? " on disk" : " of results"));

    plan.steps = last_step_of(survey.frame_count - 1);
    plan.work_per_step =
        survey.scaled_up(survey.pair_starts.back()) / 1e9 / static_cast<double>(plan.steps);
    plan.rate_unit = "Gpair/s";
    return plan;
  }

  void start(std::int64_t step) override {
    job_.solver = make_solver(job_.precision, job_.metric);
    step_ = step;
    const Json* const saved = context_.saved;
    if (saved == nullptr) return;
    place_ = {saved->at("frame"), saved->at("task"), saved->at("done")};
    for (const Json& frame : saved->value("later_frames", Json::array())) {
      job_.survey.add(job_.source.has_two_sets() ? PairSet::between(frame.at(0), frame.at(1))
                                                 : PairSet::within(frame.at(1)),
                      frame.at(2));
    }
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
      if (!goes_on) lay_out_points(job_);
    });
  }

  void advance(std::int64_t steps) override {
    for (const std::int64_t last_step = step_ + steps; step_ < last_step;) {
      if (std::exchange(loaded_frame_, place_.frame) != place_.frame) load_frame();
      const std::int64_t frame_end = last_step_of(static_cast<std::int64_t>(place_.frame));
      run_pieces(last_step < frame_end ? last_step - step_
                                       : std::numeric_limits<std::int64_t>::max());
      step_ = std::min(last_step, frame_end);
      if (step_ < frame_end) return;
      if (!job_.point_values.empty()) ranks::on_first([&] { write_points(job_, place_.frame); });
      place_ = {place_.frame + 1};
    }
  }

  cases::Report report() override {
    const std::int64_t pairs = job_.survey.pair_starts[place_.frame];
    cases::Report report;
    report.columns = {{"frames", static_cast<double>(place_.frame)},
                      {"pairs", static_cast<double>(pairs)}};
    report.results = {{"pairs", pairs}, {"points", job_.survey.most_rows}};
    for (const std::string& doubt : job_.source.late_doubts()) report.warnings[doubt] = doubt;
    for (const auto& task : tasks_) task->report(report);
    return report;
  }

  Json save() override {
    ranks::together([this] {
      if (job_.file) job_.file->sync();
    });
    const Survey& survey = job_.survey;
    Json saved{{"fingerprint", survey.fingerprint},
               {"surveyed", survey.surveyed},
               {"frame", place_.frame},
               {"task", place_.task},
               {"done", place_.done}};
    for (std::size_t k = survey.surveyed; k < survey.frames.size(); ++k) {
      saved["later_frames"].push_back({survey.frames[k].rows, survey.frames[k].points,
                                       survey.pair_starts[k + 1] - survey.pair_starts[k]});
    }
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
      finish_points(job_);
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
  }

  void meet_frame() {
    job_.survey.meet(job_.deck, job_.source, job_.metric, job_.precision);
    for (const auto& task : tasks_) task->look_at_frame(job_.survey.frames.size() - 1);
  }

  bool has_surveyed_enough() const {
    // A checkpoint of release 0.1 has no such count, and is of a run that surveyed all.
    if (const Json* const saved = context_.saved)
      return saved->contains("surveyed") && job_.survey.frames.size() == saved->at("surveyed");
    return job_.source.has_kept_all_it_can() && job_.source.reader().has_found_any() &&
           std::ranges::none_of(tasks_, &Task::needs_every_frame);
  }

  void survey_frames() {
    Survey& survey = job_.survey;
    while (!has_surveyed_enough() && job_.source.move_on()) {
      meet_frame();
      survey.add_to_fingerprint(job_.source.frame());
      for (const auto& task : tasks_) task->prepare_frame();
      last_steps_.push_back(last_steps_.back());
      for (Place place{survey.surveyed++}; place.task < tasks_.size(); move_on(place))
        ++last_steps_.back();
    }
    if (survey.frames.empty())
      job_.deck.refuse(job_.source.key(),
                       "gives no frame; check the file, and points.start and points.stop");
    job_.source.reader().refuse_empty_selections();
    survey.frame_count = job_.source.frame_count();
    if (std::ssize(survey.frames) < survey.frame_count)
      survey.fingerprint = random_bits(survey.fingerprint, survey.frame_count);
  }

  std::vector<std::string> describe_points() const {
    const Survey& survey = job_.survey;
    const bool has_all = std::ssize(survey.frames) == survey.frame_count;
    const std::int64_t pairs = has_all ? survey.pair_starts.back()
                                       : std::llround(survey.scaled_up(survey.pair_starts.back()));
    return {fmt::format("{}{} points {}, {}",
                        survey.frame_count > 1 ? fmt::format("{} frames of {} ", survey.frame_count,
                                                             has_all ? "up to" : "about")
                                               : "",
                        survey.most_rows - job_.source.frame().randoms,
                        job_.metric.kind == MetricKind::angle
                            ? "on the sky"
                            : fmt::format("in {}D", survey.dimensions),
                        job_.source.reader().description()),
            fmt::format("{}{} pairs, {}", has_all ? "" : "about ", pairs,
                        job_.source.sample().lattice.rank > 0 ? "in a periodic cell"
                                                              : "with no periodic cell")};
  }

  // A frame beyond the survey takes as many steps as the last one in it, whatever its pieces.
  std::int64_t last_step_of(std::int64_t frame) const {
    const std::int64_t surveyed = std::ssize(last_steps_) - 1;
    if (frame < surveyed) return last_steps_[frame + 1];
    return last_steps_[surveyed] +
           (frame + 1 - surveyed) * (last_steps_[surveyed] - last_steps_[surveyed - 1]);
  }

  void load_frame() {
    const Sample& sample = job_.source.sample_at(static_cast<std::int64_t>(place_.frame));
    if (place_.frame == job_.survey.frames.size()) meet_frame();
    for (const auto& task : tasks_) task->prepare_frame();
    job_.solver->load(sample);
  }

  // Of the present frame, as far as it has any.
  void run_pieces(std::int64_t count) {
    for (; count > 0 && place_.task < tasks_.size(); --count, move_on(place_)) {
      Task& task = *tasks_[place_.task];
      const std::int64_t first = place_.done;
      // Many GPUs would get too little from one piece.
      for (; count > 1 && task.joins_pieces() && piece_at(place_).last < task.end_of(place_.frame);
           --count)
        move_on(place_);
      task.run(place_.frame, {first, piece_at(place_).last});
    }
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
  std::vector<std::int64_t> last_steps_{0};  // before the first frame, and of each surveyed one
  std::int64_t step_ = 0;
  std::optional<std::size_t> loaded_frame_;
  Place place_;
  bool has_finished_ = false;
  std::optional<io::Hdf5File> finished_file_;  // kept open, since a later run may take its name
};

// The deck that a file of points stands for, when it is given in place of one.
std::optional<std::string> deck_for_points(const io::Path& file) {
  const std::string ending = io::lower_case(file.extension().string());
  const bool is_data = ending.empty() ? std::filesystem::is_regular_file(file) &&
                                            io::frame_format_of(file) != io::FrameFormat::table
                                      : ending != ".toml";
  return is_data ? std::optional("points.file = " + deck::quoted(file.string())) : std::nullopt;
}

}  // namespace
}  // namespace kernos::pairs

kernos::cases::Kind kernos::cases::pairs_kind() {
  return {.name = "kernos-pairs",
          .summary =
              "Distances between points: statistics, matrices, g(r), S(q), neighbours and clusters",
          .has_snapshots = false,
          .declare_keys = declare<pairs::Keys, pairs::Pairs>,
          .deck_for_data = pairs::deck_for_points};
}
