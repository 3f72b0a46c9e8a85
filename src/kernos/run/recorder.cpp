#include "kernos/run/recorder.hpp"

#include "kernos/device/runtime.hpp"
#include "kernos/output/checkpoint.hpp"
#include "kernos/ranks/ranks.hpp"
#include "kernos/run/version.hpp"

namespace kernos::run {

std::string to_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Recorder::Recorder(io::OutputFolder folder, const RunIdentity& identity, Simulation& simulation,
                   const Plan& plan, const std::optional<Restart>& restart)
    : folder_(std::move(folder)), identity_(identity), simulation_(simulation), plan_(plan) {
  ranks::on_first([&] {
    restart && restart->is_in_folder ? folder_.rewind_to(restart->step())
                                     : folder_.remove_results();
    for (const std::int64_t step : restart ? restart->state.at("snapshots") : Json::array()) {
      if (std::filesystem::exists(folder_.snapshot(step))) snapshot_steps_.push_back(step);
    }
  });
  snapshot_steps_ = ranks::gathered(snapshot_steps_);
  if (restart) write_index(simulation_.snapshot_fields());
}

io::Snapshot Recorder::snapshot_at(std::int64_t step) const {
  return {folder_.snapshot(step).filename(), step, static_cast<double>(step) * plan_.dt};
}

void Recorder::add_snapshot(std::int64_t step, bool is_last) {
  const ProfileRegion region("kernos::snapshot");
  writer_.wait();
  if (!plan_.grid || (!snapshot_steps_.empty() && snapshot_steps_.back() == step)) return;
  const auto write = [this, step, grid = *plan_.grid](const std::vector<FieldAccess>& fields) {
    io::write_snapshot(folder_.path(), snapshot_at(step), grid, fields);
    snapshot_steps_.push_back(step);
    // The index is written whole, so with thousands of quick snapshots it takes a few at a time.
    const bool has_grown = snapshot_steps_.size() > indexed_ + indexed_ / 32;
    if (has_grown || ranks::any(since_index_.seconds() > 5)) write_index(fields);
  };
  is_last ? write(simulation_.snapshot_fields())
          : writer_.start(simulation_.snapshot_fields(), *plan_.grid, write);
}

void Recorder::write_index(const std::vector<FieldAccess>& fields) {
  indexed_ = snapshot_steps_.size();
  since_index_ = {};
  ranks::on_first([&] {
    if (!plan_.grid || snapshot_steps_.empty())
      return void(std::filesystem::remove(folder_.index()));
    std::vector<io::Snapshot> snapshots;
    for (const std::int64_t step : snapshot_steps_) snapshots.push_back(snapshot_at(step));
    io::write_index(folder_.index(), snapshots, *plan_.grid, fields);
  });
}

void Recorder::add_checkpoint(std::int64_t step, const Json& loop_state) {
  const ProfileRegion region("kernos::checkpoint");
  writer_.wait();
  const Json state{{"app", identity_.app}, {"version", version()},
                   {"step", step},         {"snapshots", snapshot_steps_},
                   {"loop", loop_state},   {"solver", simulation_.save()}};
  io::write_checkpoint(folder_.checkpoint(step), {identity_.deck, to_text(state)},
                       simulation_.state_fields(), plan_.grid.value_or(Grid{}));
  ranks::on_first([this] {
    for (auto kept = folder_.checkpoints(); kept.size() > 2; kept.erase(kept.begin()))
      std::filesystem::remove(kept.begin()->second);
  });
}

void Recorder::flush() {
  writer_.wait();
  if (indexed_ < snapshot_steps_.size()) write_index(simulation_.snapshot_fields());
}

void Recorder::write_summary(const Json& summary) {
  flush();
  ranks::on_first([&] { io::replace_text(folder_.summary(), to_text(summary)); });
}

}  // namespace kernos::run
