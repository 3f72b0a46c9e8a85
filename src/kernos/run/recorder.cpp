#include "kernos/run/recorder.hpp"

#include "kernos/core/runtime.hpp"
#include "kernos/io/checkpoint.hpp"

namespace kernos::run {
namespace {

OutputFolder made_ready(OutputFolder folder, const std::optional<Restart>& restart) {
  if (restart && restart->is_in_folder) {
    folder.rewind_to(restart->step());
  } else {
    folder.remove_results();
  }
  return folder;
}

// A name from a file need not be UTF-8, and must not cost the run its results.
std::string to_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

Recorder::Recorder(OutputFolder folder, RunIdentity identity, Simulation& simulation,
                   const Plan& plan, const std::optional<Restart>& restart,
                   const Report& first_report)
    : folder_(made_ready(std::move(folder), restart)),
      identity_(std::move(identity)),
      simulation_(simulation),
      plan_(plan),
      history_(folder_.history(), first_report.columns, restart ? restart->step() : -1) {
  if (!restart) return;
  for (const std::int64_t step : restart->state.at("snapshots")) {
    if (std::filesystem::exists(folder_.snapshot(step))) snapshot_steps_.push_back(step);
  }
  write_index();
}

io::Snapshot Recorder::snapshot_at(std::int64_t step) const {
  return {folder_.snapshot(step).filename(), step, static_cast<double>(step) * plan_.dt};
}

void Recorder::add_snapshot(std::int64_t step) {
  if (!plan_.grid || (!snapshot_steps_.empty() && snapshot_steps_.back() == step)) return;
  io::write_snapshot(folder_.path(), snapshot_at(step), *plan_.grid, simulation_.snapshot_fields());
  snapshot_steps_.push_back(step);
  write_index();
}

void Recorder::write_index() {
  if (!plan_.grid || snapshot_steps_.empty()) {
    std::filesystem::remove(folder_.index());
    return;
  }
  std::vector<io::Snapshot> snapshots;
  for (const std::int64_t step : snapshot_steps_) snapshots.push_back(snapshot_at(step));
  io::write_index(folder_.index(), snapshots, *plan_.grid, simulation_.snapshot_fields());
}

void Recorder::add_checkpoint(std::int64_t step, const Json& loop_state) {
  const Json state{{"app", identity_.app}, {"version", version()},
                   {"step", step},         {"snapshots", snapshot_steps_},
                   {"loop", loop_state},   {"solver", simulation_.save()}};
  io::write_checkpoint(folder_.checkpoint(step), {identity_.deck, to_text(state)},
                       simulation_.state_fields(), plan_.grid.value_or(Grid{}).domain());
  for (auto kept = folder_.checkpoints(); kept.size() > 2; kept.erase(kept.begin())) {
    std::filesystem::remove(kept.begin()->second);
  }
}

void Recorder::write_summary(const Json& outcome, const Json& results) const {
  Json summary = outcome;
  summary.update(results);
  summary.update(plan_.derived);
  summary.update({{"app", identity_.app},
                  {"backend", backend_name()},
                  {"device", device_name()},
                  {"precision", name_of(identity_.precision)},
                  {"ranks", 1},
                  {"version", version()},
                  {"format_version", io::results_format_version}});
  io::replace_text(folder_.summary(), to_text(summary));
}

}  // namespace kernos::run
