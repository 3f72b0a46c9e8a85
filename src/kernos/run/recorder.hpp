// Writes a run's files. All ranks write their fields, and the first one all else.
#pragma once

#include "kernos/core/stopwatch.hpp"
#include "kernos/output/snapshots.hpp"
#include "kernos/run/restart.hpp"
#include "kernos/run/snapshot_writer.hpp"

namespace kernos::run {

using cases::Json;
using cases::Plan;
using cases::Report;
using cases::Simulation;

struct RunIdentity {
  std::string app;
  Precision precision;
  std::string deck;  // resolved
};

// A name from a file need not be UTF-8, and must not cost the run its results.
std::string to_text(const Json& json);

class Recorder {
 public:
  // Clears the folder, or rewinds it to the checkpoint that it holds.
  Recorder(io::OutputFolder folder, const RunIdentity& identity, Simulation& simulation,
           const Plan& plan, const std::optional<Restart>& restart);

  const io::OutputFolder& folder() const { return folder_; }

  // Throws if a snapshot that was being written has failed.
  void poll() { writer_.poll(); }

  // Does nothing for a step that has its snapshot. Unless it is the last, it is written while the
  // run goes on.
  void add_snapshot(std::int64_t step, bool is_last);

  // Keeps the last two. `loop_state` comes back as the restart's state["loop"].
  void add_checkpoint(std::int64_t step, const Json& loop_state);

  // Returns when all snapshots are whole and in the index.
  void flush();

  // Ends the record.
  void write_summary(const Json& summary);

 private:
  io::Snapshot snapshot_at(std::int64_t step) const;
  void write_index(const std::vector<FieldAccess>& fields);

  io::OutputFolder folder_;
  const RunIdentity& identity_;
  Simulation& simulation_;
  const Plan& plan_;
  std::vector<std::int64_t> snapshot_steps_;
  std::size_t indexed_ = 0;  // of those
  Stopwatch since_index_;
  SnapshotWriter writer_;  // last, since it uses the rest
};

}  // namespace kernos::run
