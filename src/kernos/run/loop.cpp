#include "kernos/run/loop.hpp"

#include <fmt/format.h>

#include "kernos/device/runtime.hpp"
#include "kernos/ranks/ranks.hpp"
#include "kernos/run/version.hpp"

namespace kernos::run {
namespace {

constexpr const char* on_request = "on request";

std::string clock_time(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::min(seconds, 1e15));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

// Counts the time of one call, and not what a program does between two.
class Loop::Call {
 public:
  explicit Call(Loop& loop) : loop_(loop) { loop.call_ = Stopwatch(); }
  ~Call() {
    loop_.earlier_seconds_ = loop_.seconds();
    loop_.call_.reset();
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

 private:
  Loop& loop_;
};

Loop::Loop(Simulation& simulation, const Plan& plan, Intervals intervals, RunIdentity identity,
           const std::optional<Restart>& restart, Console& console, Watcher watcher)
    : simulation_(simulation),
      plan_(plan),
      intervals_(intervals),
      identity_(std::move(identity)),
      restart_(restart),
      console_(console),
      watcher_(std::move(watcher)),
      first_step_(restart ? restart->step() : 0) {
  if (plan.steps_are_solves) intervals_.report_every = 1;
  if (!restart) return;
  const Json& saved = restart->state.at("loop");
  if (plan.steady) steady_test_.restore(saved);
  if (!saved.contains("warnings")) return;
  saved.at("warnings").get_to(warnings_);
  for (const auto& [kind, warning] : warnings_) console_.warn(warning);
}

const Report& Loop::report() {
  if (report_) return *report_;
  require_sound_state();
  const ProfileRegion region("kernos::report");
  return report_.emplace(simulation_.report());
}

void Loop::forget_state() {
  report_.reset();
  last_summary_.reset();
  has_finished_ = false;
  if (has_begun_) steady_test_ = {};
}

void Loop::require_sound_state() const {
  if (failure_) std::rethrow_exception(failure_);
}

void Loop::begin(const std::optional<io::OutputFolder>& folder) {
  const std::vector<io::Column>& columns = report().columns;
  if (folder) recorder_.emplace(*folder, identity_, simulation_, plan_, restart_);
  ranks::on_first([&] {
    history_.emplace(folder ? std::optional(folder->history()) : std::nullopt, columns,
                     first_step_);
  });
  simulation_.open_outputs();
  has_begun_ = true;
}

bool Loop::take_steps(std::int64_t count) {
  const Call call(*this);
  const std::int64_t last_step = step_ + count;
  do {
    watch_steadiness();
    if (is_anything_due()) {
      examine();
      record(false, false);
    }
  } while (step_ < last_step && may_go_on(last_step) && advance(last_step));
  // The program may use HDF5 next, which only one thread at a time can.
  if (recorder_) recorder_->flush();
  return step_ == last_step;
}

bool Loop::run_to_end(StopRequests& stop_requests) {
  if (has_finished_) return true;
  const Call call(*this);
  const std::int64_t start = step_;
  do {
    // Every start gets somewhere, or a chain of restarts might never end.
    auto stop_reason = step_ > start ? stop_requests.reason() : std::nullopt;
    if (step_ > start && !stop_reason && !may_go_on(plan_.steps)) stop_reason = on_request;
    watch_steadiness();
    if (stop_reason || has_reached_end() || is_anything_due()) {
      examine();
      const bool finishes = has_reached_end();
      record(finishes, stop_reason.has_value());
      if (finishes || stop_reason) {
        end(finishes ? std::nullopt : stop_reason);
        return has_finished_ = finishes;
      }
    }
    if (step_ > start) show_progress();
  } while (advance(plan_.steps));
  if (recorder_) recorder_->flush();
  return false;
}

bool Loop::may_go_on(std::int64_t last_step, std::int64_t iteration) const {
  return !watcher_ || !ranks::any(!watcher_({step_, last_step, iteration}));
}

void Loop::watch_solve(std::int64_t iteration) const {
  if (!may_go_on(plan_.steps, iteration)) throw CutShort();
}

bool Loop::is_due(std::int64_t every) const {
  return every > 0 && step_ % every == 0 && (step_ > 0 || !plan_.steps_are_solves);
}

bool Loop::is_anything_due() const {
  return is_due(intervals_.report_every) || is_due(intervals_.snapshot_every) ||
         is_due(intervals_.checkpoint_every);
}

bool Loop::is_steady() const {
  return plan_.steady && step_ >= plan_.driven_until &&
         step_ % SteadyTest::interval_at(step_) == 0 && steady_test_.distance() < *plan_.steady;
}

std::string Loop::why_not_steady() const {
  if (step_ < plan_.driven_until)
    return "the run ended before it was steady, and while what drives it still changed";
  const double distance = steady_test_.distance();
  return fmt::format(
      "the run ended before it was steady{}; raise time.steps or time.end",
      distance < 1 ? fmt::format(", with up to {:.2g} of the field's variation to go", distance)
                   : "");
}

double Loop::rate() const {
  return plan_.work_per_step * static_cast<double>(step_ - first_step_) / stepping_seconds_;
}

// Batches grow to a few hundredths of a second: long enough to keep a GPU busy, short enough to
// heed a signal. Returns false if the watcher has cut a solve short.
bool Loop::advance(std::int64_t last_step) {
  require_sound_state();
  std::int64_t count = std::min(batch_, last_step - step_);
  for (const std::int64_t every :
       {intervals_.report_every, intervals_.snapshot_every, intervals_.checkpoint_every,
        plan_.steady ? SteadyTest::interval_at(step_) : 0}) {
    if (every > 0) count = std::min(count, every - step_ % every);
  }
  report_.reset();
  last_summary_.reset();
  has_finished_ = false;
  const Stopwatch watch;
  try {
    const ProfileRegion region("kernos::steps");
    simulation_.advance(count);
    wait_for_device();
  } catch (const CutShort&) {
    return false;
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
  const double taken = ranks::maximum_of(watch.seconds());
  stepping_seconds_ += taken;
  step_ += count;
  if (count == batch_ && taken < 0.02) batch_ *= 2;
  if (taken > 0.2) batch_ = std::max<std::int64_t>(batch_ / 2, 1);
  return true;
}

void Loop::watch_steadiness() {
  if (!plan_.steady || !steady_test_.wants_sketch_at(step_)) return;
  require_sound_state();
  const ProfileRegion region("kernos::report");
  steady_test_.add(step_, simulation_.sketches());
}

// Nothing is saved before it has been through here.
void Loop::examine() {
  const Report& measured = report();
  if (measured.divergence) {
    const Json& ending = last_summary_.emplace(summary_of_divergence(*measured.divergence));
    if (recorder_) recorder_->write_summary(ending);
    throw std::runtime_error(ending.at("error").get<std::string>());
  }
}

void Loop::record(bool finishes, bool stops) {
  if ((finishes || is_due(intervals_.report_every)) && std::exchange(logged_step_, step_) < step_)
    log_report();
  if (!recorder_) return;
  if (is_due(intervals_.snapshot_every) || (finishes && intervals_.final_snapshot))
    recorder_->add_snapshot(step_, finishes || stops);
  // A restart of the finished run must not find only an older checkpoint.
  const bool saves = finishes
                         ? intervals_.checkpoint_every > 0 || recorder_->has_checkpoints()
                         : stops || (is_due(intervals_.checkpoint_every) && step_ > saved_step_);
  if (!saves) return;
  // After a power cut, a checkpoint must not be ahead of the history.
  ranks::on_first([this] { history_->sync(); });
  Json state = steady_test_.save();
  state["warnings"] = warnings_;
  recorder_->add_checkpoint(saved_step_ = step_, state);
}

void Loop::log_report() {
  const Report& measured = report();
  std::string line = fmt::format("step {}", step_);
  for (const auto& [name, value, is_logged] : measured.columns) {
    if (value && is_logged)
      line += fmt::format("  {} {:.{}g}", name, *value, *value == std::round(*value) ? 15 : 6);
  }
  console_.print(measured.line.value_or(line));
  if (recorder_) recorder_->poll();
  ranks::together([&] {
    if (history_) history_->add(step_, measured.columns);
  });
  warn_of(measured);
}

void Loop::warn_of(const Report& report) {
  for (const auto& [kind, warning] : report.warnings) {
    if (warnings_.emplace(kind, warning).second) console_.warn(warning);
  }
}

void Loop::end(const std::optional<std::string>& stop_reason) {
  const ProfileRegion region("kernos::final_output");
  Report last = report();
  simulation_.complete(last.results);
  if (!stop_reason) {
    last.is_steady = is_steady();
    simulation_.conclude(last);
    ranks::on_first([&] {
      history_->end_at(step_);
      history_->add(step_, last.columns);
    });
    simulation_.finish(history_ ? &*history_ : nullptr);
    for (const std::string& line : last.conclusions) console_.print(line);
    warn_of(last);
    if (plan_.steady && !is_steady()) console_.warn(why_not_steady());
  }
  const Json ending = summary_of(stop_reason ? "stopped" : "finished", last.results);
  if (recorder_) recorder_->write_summary(ending);
  if (recorder_ && !stop_reason) recorder_->remove_replaced(step_);
  last_summary_ = ending;
  announce(stop_reason);
}

void Loop::announce(const std::optional<std::string>& stop_reason) {
  // The program that asked knows, and without a checkpoint there is nothing to add.
  if (stop_reason == on_request && !recorder_) return;
  if (stop_reason) {
    const std::string saved = recorder_
                                  ? fmt::format(" and wrote {}; go on with --restart",
                                                recorder_->folder().checkpoint(step_).string())
                                  : "";
    return console_.warn(fmt::format("stopped {} after step {}{}", *stop_reason, step_, saved));
  }
  console_.print(fmt::format(
      "{} after {} in {:.3g} s{}{}", is_steady() ? "steady" : "finished", plan_.count_steps(step_),
      seconds(), step_ > first_step_ ? fmt::format(" at {:.4g} {}", rate(), plan_.rate_unit) : "",
      recorder_ ? "; results are in " + recorder_->folder().path().string() : ""));
}

void Loop::show_progress() {
  const double left = seconds() * static_cast<double>(plan_.steps - step_) /
                      static_cast<double>(step_ - first_step_);
  console_.show_progress(fmt::format("step {} of {} ({}%)  {:.4g} {}  {} left", step_, plan_.steps,
                                     100 * step_ / plan_.steps, rate(), plan_.rate_unit,
                                     clock_time(left)));
}

Json Loop::summary() {
  if (last_summary_) return *last_summary_;
  const Report& measured = report();
  if (measured.divergence) return summary_of_divergence(*measured.divergence);
  Json results = measured.results;
  simulation_.complete(results);
  return summary_of("running", results);
}

io::History::Table Loop::history() const {
  return history_ ? history_->read() : io::History::Table{};
}

Json Loop::summary_of(std::string_view status, const Json& results) const {
  Json all{{"status", status}, {"steps", step_}};
  if (plan_.steps_in_time()) all["time"] = static_cast<double>(step_) * plan_.dt;
  if (plan_.steady)
    all.update({{"steady", is_steady()}, {"steady_distance", steady_test_.distance()}});
  all["warnings"] = console_.warnings();
  all["seconds"] = seconds();
  all["rate"] = rate();
  all["rate_unit"] = plan_.rate_unit;
  all.update(results);
  all.update(plan_.derived);
  all.update({{"app", identity_.app},
              {"backend", backend_name()},
              {"device", device_name()},
              {"precision", name_of(identity_.precision)},
              {"ranks", ranks::count()},
              {"version", version()},
              {"format_version", io::results_format_version}});
  return all;
}

Json Loop::summary_of_divergence(const std::string& divergence) const {
  std::string message = fmt::format("the run diverged by step {} {}", step_, divergence);
  if (recorder_) {
    const auto checkpoints = recorder_->folder().checkpoints();
    if (!checkpoints.empty())
      message += ". The last good checkpoint is " + checkpoints.rbegin()->second.string();
    if (const io::OutputFolder aside = recorder_->folder().replaced(); aside.has_results())
      message += ". The results that it was to replace are in " + aside.path().string();
  }
  return summary_of("diverged", {{"error", message}});
}

}  // namespace kernos::run
