#include "kernos/run/recorder.hpp"

#include "kernos/device/runtime.hpp"
#include "kernos/formats/hdf5.hpp"
#include "kernos/output/checkpoint.hpp"
#include "kernos/ranks/ranks.hpp"
#include "kernos/run/version.hpp"

namespace kernos::run {

namespace {

std::vector<std::string> names_of(const std::vector<FieldAccess>& fields) {
  std::vector<std::string> names;
  std::ranges::transform(fields, std::back_inserter(names), &FieldAccess::name);
  return names;
}

}  // namespace

std::string to_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Recorder::Recorder(io::OutputFolder folder, const RunIdentity& identity, Simulation& simulation,
                   const Plan& plan, const std::optional<Restart>& restart)
    : folder_(std::move(folder)), identity_(identity), simulation_(simulation), plan_(plan) {
  if (!restart || !restart->is_in_folder) return;
  ranks::on_first([this] { take_stock(); });
  const std::vector<FieldAccess> fields = simulation_.snapshot_fields();
  write_index(fields);
  const auto last = snapshots_.find(restart->step());
  if (ranks::any(last != snapshots_.end() &&
                 std::ranges::is_permutation(last->second.datasets, names_of(fields))))
    last_snapshot_ = restart->step();
}

// Snapshots from after the checkpoint are of the same problem, and stay until they are replaced.
void Recorder::take_stock() {
  folder_.remove_partial_files();
  for (const auto& [step, file] : folder_.snapshots()) {
    try {
      snapshots_[step] = snapshot_at(step, io::Hdf5File(file, io::Hdf5File::Mode::read).names());
    } catch (const std::runtime_error&) {
      continue;  // The index must not name one that is damaged.
    }
  }
  for (const io::Path& file : folder_.written_at_the_end())
    earlier_endings_[file] = io::number_of(file);
}

io::Snapshot Recorder::snapshot_at(std::int64_t step, std::vector<std::string> datasets) const {
  return {folder_.snapshot(step).filename(), step, static_cast<double>(step) * plan_.dt,
          std::move(datasets)};
}

void Recorder::add_snapshot(std::int64_t step, bool is_last) {
  const ProfileRegion region("kernos::snapshot");
  writer_.wait();
  if (!plan_.grid || std::exchange(last_snapshot_, step) == step) return;
  const auto write = [this, step, grid = *plan_.grid](const std::vector<FieldAccess>& fields) {
    const io::Snapshot snapshot = snapshot_at(step, names_of(fields));
    io::write_snapshot(folder_.path(), snapshot, grid, fields);
    // The index is written whole, so with thousands of quick snapshots it takes a few at a time. It
    // cannot wait if it names one that has changed.
    const bool is_new = snapshots_.insert_or_assign(step, snapshot).second;
    const bool has_grown = ++written_ > indexed_ + indexed_ / 32;
    if (has_grown || ranks::any(!is_new || since_index_.seconds() > 5)) write_index(fields);
  };
  is_last ? write(simulation_.snapshot_fields())
          : writer_.start(simulation_.snapshot_fields(), *plan_.grid, write);
}

void Recorder::write_index(const std::vector<FieldAccess>& fields) {
  indexed_ = written_;
  since_index_ = {};
  ranks::on_first([&] {
    if (!plan_.grid || snapshots_.empty()) return void(std::filesystem::remove(folder_.index()));
    std::vector<io::Snapshot> snapshots;
    for (const auto& [step, snapshot] : snapshots_) snapshots.push_back(snapshot);
    io::write_index(folder_.index(), snapshots, *plan_.grid, fields);
  });
}

bool Recorder::has_checkpoints() const {
  return ranks::any(ranks::is_first() && !folder_.checkpoints().empty());
}

void Recorder::add_checkpoint(std::int64_t step, const Json& loop_state) {
  const ProfileRegion region("kernos::checkpoint");
  writer_.wait();
  const Json state{{"app", identity_.app},
                   {"version", version()},
                   {"step", step},
                   {"loop", loop_state},
                   {"solver", simulation_.save()}};
  io::write_checkpoint(folder_.checkpoint(step), {identity_.deck, to_text(state)},
                       simulation_.state_fields(), plan_.grid.value_or(Grid{}));
  // Later ones are damaged, or of a run that this one was told to replace.
  ranks::on_first([&] {
    auto kept = folder_.checkpoints();
    while (kept.size() > 2 || kept.rbegin()->first > step) {
      const auto unwanted = kept.rbegin()->first > step ? std::prev(kept.end()) : kept.begin();
      std::filesystem::remove(kept.extract(unwanted).mapped());
    }
  });
}

void Recorder::flush() {
  writer_.wait();
  if (indexed_ < written_) write_index(simulation_.snapshot_fields());
}

void Recorder::remove_replaced(std::int64_t step) {
  if (ranks::any(std::erase_if(snapshots_, [&](const auto& entry) { return entry.first > step; }) >
                 0))
    write_index(simulation_.snapshot_fields());
  ranks::on_first([&] {
    for (const auto& [written_at, file] : folder_.snapshots()) {
      if (written_at > step) std::filesystem::remove(file);
    }
    for (const auto& [file, number] : std::exchange(earlier_endings_, {})) {
      if (file != folder_.summary() && io::number_of(file) == number) std::filesystem::remove(file);
    }
    folder_.replaced().remove();
  });
}

void Recorder::write_summary(const Json& summary) {
  flush();
  ranks::on_first([&] { io::replace_text(folder_.summary(), to_text(summary)); });
}

}  // namespace kernos::run
