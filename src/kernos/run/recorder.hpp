// Writes a run's files. All ranks write their fields, and the first one all else.
#pragma once

#include "kernos/output/snapshots.hpp"
#include "kernos/run/restart.hpp"
#include "kernos/run/snapshot_writer.hpp"
#include "kernos/run/stopwatch.hpp"

namespace kernos::run {

struct RunIdentity {
  std::string app;
  Precision precision;
  std::string deck;  // resolved
};

class Recorder {
 public:
  // Clears the folder, or rewinds it to the checkpoint that it holds.
  Recorder(OutputFolder folder, RunIdentity identity, Simulation& simulation, const Plan& plan,
           const std::optional<Restart>& restart, const Report& first_report);

  const OutputFolder& folder() const { return folder_; }

  // These two do nothing for a step that has its entry.
  void add_report(std::int64_t step, const Report& report);
  // Unless it is the last, it is written while the run goes on.
  void add_snapshot(std::int64_t step, bool is_last);

  // Keeps the last two. `loop_state` comes back as the restart's state["loop"].
  void add_checkpoint(std::int64_t step, const Json& loop_state);

  // Ends the record. Puts what is the same for every run around `outcome` and the solver's results.
  void write_summary(const Json& outcome, const Json& results);

 private:
  io::Snapshot snapshot_at(std::int64_t step) const;
  void write_index(const std::vector<FieldAccess>& fields);

  OutputFolder folder_;
  RunIdentity identity_;
  Simulation& simulation_;
  const Plan& plan_;
  std::optional<io::History> history_;
  std::vector<std::int64_t> snapshot_steps_;
  std::size_t indexed_ = 0;  // of those
  Stopwatch since_index_;
  SnapshotWriter writer_;  // last, since it uses the rest
};

}  // namespace kernos::run
