#include "kernos/run/loop.hpp"

#include <fmt/format.h>

#include "kernos/device/runtime.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::run {
namespace {

// One quiet report may only straddle the turning point of an oscillation; two cannot.
struct Settling {
  std::optional<Sketch> last;
  int quiet_reports = 0;

  void add(const Sketch& sketch, double tolerance) {
    quiet_reports = last && relative_change(*last, sketch) < tolerance ? quiet_reports + 1 : 0;
    last = sketch;
  }
  bool is_steady() const { return quiet_reports >= 2; }

  Json save() const {
    return last ? Json{{"sketch", *last}, {"quiet_reports", quiet_reports}} : Json{};
  }
  void restore(const Json& saved) {
    if (saved.is_null()) return;
    last = saved.at("sketch").get<Sketch>();
    // Steadiness is judged anew, in case the tolerance has changed.
    quiet_reports = std::min(saved.at("quiet_reports").get<int>(), 1);
  }
};

std::string clock_time(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::min(seconds, 1e15));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

struct Loop {
  Simulation& simulation;
  const Plan& plan;
  const Rhythm& rhythm;
  Recorder& recorder;
  Console& console;
  StopRequests& stop_requests;
  std::int64_t first_step;
  Settling settling;

  std::int64_t step = first_step;
  std::int64_t batch = 1;
  Stopwatch wall{};
  double stepping_seconds = 0;
  bool has_warned = false;

  bool is_due(std::int64_t every) const {
    return every > 0 && step % every == 0 && (step > 0 || !plan.steps_are_solves);
  }

  double rate() const {
    return plan.work_per_step * static_cast<double>(step - first_step) / stepping_seconds;
  }

  // Batches grow to a few hundredths of a second: long enough to keep a GPU busy, short enough to
  // heed a signal.
  void advance() {
    std::int64_t count = std::min(batch, plan.steps - step);
    for (const std::int64_t every :
         {rhythm.report_every, rhythm.snapshot_every, rhythm.checkpoint_every}) {
      if (every > 0) count = std::min(count, every - step % every);
    }
    const Stopwatch watch;
    simulation.advance(count);
    wait_for_device();
    const double seconds = ranks::maximum_of(watch.seconds());
    stepping_seconds += seconds;
    step += count;
    if (count == batch && seconds < 0.02) batch *= 2;
    if (seconds > 0.2) batch = std::max<std::int64_t>(batch / 2, 1);
  }

  void show_progress() {
    const double left = wall.seconds() * static_cast<double>(plan.steps - step) /
                        static_cast<double>(step - first_step);
    console.show_progress(fmt::format("step {} of {} ({}%)  {:.4g} {}  {} left", step, plan.steps,
                                      100 * step / plan.steps, rate(), plan.rate_unit,
                                      clock_time(left)));
  }

  void record(const Report& report) {
    std::string line = fmt::format("step {}", step);
    for (const auto& [name, value, is_logged] : report.columns) {
      if (value && is_logged)
        line += fmt::format("  {} {:.{}g}", name, *value, *value == std::round(*value) ? 15 : 6);
    }
    console.print(report.line.value_or(line));
    recorder.add_report(step, report);
    if (report.warning && !std::exchange(has_warned, true)) console.warn(*report.warning);
  }

  void write_summary(std::string_view status, const Json& results) const {
    Json outcome{{"status", status}, {"steps", step}};
    if (plan.grid && !plan.steps_are_solves) outcome["time"] = static_cast<double>(step) * plan.dt;
    if (plan.steady) outcome["steady"] = settling.is_steady();
    outcome["seconds"] = wall.seconds();
    outcome["rate"] = rate();
    outcome["rate_unit"] = plan.rate_unit;
    recorder.write_summary(outcome, results);
  }

  [[noreturn]] void fail(const std::string& divergence) const {
    const auto checkpoints = recorder.folder().checkpoints();
    std::string message = fmt::format("the run diverged by step {} {}", step, divergence);
    if (!checkpoints.empty()) {
      message += ". The last good checkpoint is " + checkpoints.rbegin()->second.string();
    }
    write_summary("diverged", {{"error", message}});
    throw std::runtime_error(message);
  }

  // Does what is due after a step. Nothing is saved before it has been checked.
  std::optional<Ending> attend(bool is_resumed_step) {
    // Every start gets somewhere, or a chain of restarts might never end.
    const auto stop_reason = step > first_step ? stop_requests.reason() : std::nullopt;
    const bool stopping = stop_reason.has_value();
    const bool reporting = is_due(rhythm.report_every);
    if (!reporting && !stopping && step < plan.steps && !is_due(rhythm.snapshot_every) &&
        !is_due(rhythm.checkpoint_every)) {
      return std::nullopt;
    }
    Report report = simulation.report(plan.steady.has_value());
    if (report.divergence) fail(*report.divergence);
    if (reporting && plan.steady && !is_resumed_step) settling.add(report.sketch, *plan.steady);

    const bool finished = step == plan.steps || settling.is_steady();
    if (reporting || finished) record(report);
    if (is_due(rhythm.snapshot_every) || (finished && rhythm.final_snapshot)) {
      recorder.add_snapshot(step, finished || stopping);
    }
    const bool saving = finished
                            ? rhythm.checkpoint_every > 0
                            : stopping || (is_due(rhythm.checkpoint_every) && step > first_step);
    if (saving) recorder.add_checkpoint(step, settling.save());
    if (!finished && !stopping) return std::nullopt;

    if (finished) {
      simulation.finish(report.results);
      for (const std::string& line : report.conclusions) console.print(line);
    }
    write_summary(finished ? "finished" : "stopped", report.results);
    announce(finished ? std::nullopt : stop_reason);
    return finished ? Ending::finished : Ending::stopped;
  }

  void announce(const std::optional<std::string>& stop_reason) {
    if (stop_reason) {
      return console.warn(fmt::format("stopped {} after step {} and wrote {}; go on with --restart",
                                      *stop_reason, step,
                                      recorder.folder().checkpoint(step).string()));
    }
    if (plan.steady && !settling.is_steady()) {
      console.warn("the run ended before it was steady; raise time.steps or time.end");
    }
    console.print(fmt::format(
        "{} after {} in {:.3g} s{}; results are in {}",
        settling.is_steady() ? "steady" : "finished", plan.count_steps(step), wall.seconds(),
        step > first_step ? fmt::format(" at {:.4g} {}", rate(), plan.rate_unit) : "",
        recorder.folder().path().string()));
  }
};

}  // namespace

Ending run_loop(Simulation& simulation, const Plan& plan, Rhythm rhythm,
                const std::optional<Restart>& restart, Recorder& recorder, Console& console,
                StopRequests& stop_requests) {
  if (plan.steps_are_solves) rhythm.report_every = 1;
  Loop loop{
      simulation, plan, rhythm, recorder, console, stop_requests, restart ? restart->step() : 0,
      {}};
  if (restart) loop.settling.restore(restart->state.at("loop"));
  std::optional<Ending> ending = loop.attend(restart.has_value());
  while (!ending) {
    loop.advance();
    ending = loop.attend(false);
    if (!ending) loop.show_progress();
  }
  return *ending;
}

}  // namespace kernos::run
