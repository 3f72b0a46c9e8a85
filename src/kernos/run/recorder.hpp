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
  // The folder holds no results, or those of the run that this one goes on with.
  Recorder(io::OutputFolder folder, const RunIdentity& identity, Simulation& simulation,
           const Plan& plan, const std::optional<Restart>& restart);

  const io::OutputFolder& folder() const { return folder_; }

  // Throws if a snapshot that was being written has failed.
  void poll() { writer_.poll(); }

  // Does nothing for a step that has its snapshot. Unless it is the last, it is written while the
  // run goes on.
  void add_snapshot(std::int64_t step, bool is_last);

  bool has_checkpoints() const;

  // Keeps the last two. `loop_state` comes back as the restart's state["loop"].
  void add_checkpoint(std::int64_t step, const Json& loop_state);

  // Returns when all snapshots are whole and in the index.
  void flush();

  // Ends the record.
  void write_summary(const Json& summary);

  // Once the run has finished at that step: all of an earlier run that it has not written again.
  void remove_replaced(std::int64_t step);

 private:
  io::Snapshot snapshot_at(std::int64_t step, std::vector<std::string> datasets) const;
  std::vector<FieldAccess> snapshot_fields() const;
  void add_surface(std::int64_t step);
  void take_stock();
  void write_index(const std::vector<FieldAccess>& fields);

  io::OutputFolder folder_;
  const RunIdentity& identity_;
  Simulation& simulation_;
  const Plan& plan_;
  // These three on the first rank.
  std::map<std::int64_t, io::Snapshot> snapshots_;
  std::map<std::int64_t, std::string> surfaces_;        // their entries for the index
  std::map<io::Path, std::uintmax_t> earlier_endings_;  // with their numbers in the file system
  std::int64_t last_snapshot_ = -1;
  std::size_t written_ = 0, indexed_ = 0;  // snapshots
  Stopwatch since_index_;
  SnapshotWriter writer_;  // last, since it uses the rest
};

}  // namespace kernos::run
