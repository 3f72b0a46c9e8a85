// The time loop: step, report, snapshot, checkpoint, stop.
#pragma once

#include "kernos/run/recorder.hpp"
#include "kernos/run/steady_test.hpp"
#include "kernos/run/stop_requests.hpp"

namespace kernos::run {

// In steps; 0 is never.
struct Intervals {
  std::int64_t report_every = 0;
  std::int64_t snapshot_every = 0;
  std::int64_t checkpoint_every = 0;
  bool final_snapshot = false;
};

// Stepping throws if the run diverges, once the summary says so.
class Loop {
 public:
  // For a simulation that has started. It writes nothing yet.
  Loop(Simulation& simulation, const Plan& plan, Intervals intervals, RunIdentity identity,
       const std::optional<Restart>& restart, Console& console, Watcher watcher);

  std::int64_t step() const { return step_; }

  // Of the present state, which is measured only once.
  const Report& report();
  // For when a program has written a field.
  void forget_state();

  // Before the first step. Starts the history, and the files if there is a folder.
  void begin(const std::optional<io::OutputFolder>& folder);
  bool has_begun() const { return has_begun_; }

  // Does what falls due on the way, but heeds no end. Returns false if the watcher has stopped it.
  bool take_steps(std::int64_t count);
  // Returns whether the run has finished, and was not stopped.
  bool run_to_end(StopRequests& stop_requests);

  // For Context::watch_solve.
  void watch_solve(std::int64_t iteration) const;

  Json summary();
  io::History::Table history() const;

  // Throws the error of a step that failed, after which the state is no result.
  void require_sound_state() const;

 private:
  class Call;
  struct CutShort {};

  bool is_due(std::int64_t every) const;
  bool is_anything_due() const;
  bool is_steady() const;
  bool has_reached_end() const { return step_ >= plan_.steps || is_steady(); }
  std::string why_not_steady() const;
  double rate() const;
  double seconds() const { return earlier_seconds_ + (call_ ? call_->seconds() : 0); }

  bool may_go_on(std::int64_t last_step, std::int64_t iteration = 0) const;
  bool advance(std::int64_t last_step);
  void watch_steadiness();
  void examine();
  void record(bool finishes, bool stops);
  void log_report();
  void warn_of(const Report& report);
  void end(const std::optional<std::string>& stop_reason);
  void announce(const std::optional<std::string>& stop_reason);
  void show_progress();
  Json summary_of(std::string_view status, const Json& results) const;
  Json summary_of_divergence(const std::string& divergence) const;

  Simulation& simulation_;
  const Plan& plan_;
  Intervals intervals_;
  RunIdentity identity_;
  const std::optional<Restart>& restart_;
  Console& console_;
  Watcher watcher_;

  bool has_begun_ = false;
  std::optional<Recorder> recorder_;
  std::optional<io::History> history_;  // on the first rank

  std::int64_t first_step_;
  std::int64_t step_ = first_step_;
  // The last steps for which each was done. A call may go on where another has stopped.
  std::int64_t logged_step_ = -1, saved_step_ = first_step_;
  SteadyTests steady_test_;
  std::optional<Report> report_;
  std::optional<Json> last_summary_;             // while the state is that at which the run ended
  bool has_finished_ = false;                    // likewise
  std::map<std::string, std::string> warnings_;  // of the reports so far, by kind
  std::exception_ptr failure_;

  std::int64_t batch_ = 1;
  double stepping_seconds_ = 0;
  double earlier_seconds_ = 0;
  std::optional<Stopwatch> call_;
};

}  // namespace kernos::run
