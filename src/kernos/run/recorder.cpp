#include "kernos/run/recorder.hpp"

#include "kernos/device/runtime.hpp"
#include "kernos/output/checkpoint.hpp"
#include "kernos/output/xdmf.hpp"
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
  const std::vector<FieldAccess> fields = snapshot_fields();
  write_index(fields);
  const auto last = snapshots_.find(restart->step());
  if (ranks::any(last != snapshots_.end() && last->second.cells == plan_.snapshot_cells &&
                 std::ranges::is_permutation(last->second.datasets, names_of(fields))))
    last_snapshot_ = restart->step();
}

// Snapshots from after the checkpoint are of the same problem, and stay until they are replaced.
void Recorder::take_stock() {
  folder_.remove_partial_files();
  for (const auto& [step, file] : folder_.snapshots()) {
    try {
      snapshots_[step] =
          io::read_contents(folder_.path(), snapshot_at(step, {}), plan_.grid.value_or(Grid{}));
      if (std::filesystem::exists(folder_.surface(step)))
        surfaces_[step] = io::describe_surface_file(folder_.surface(step));
    } catch (const std::exception&) {
      continue;  // The index must not name one that is damaged.
    }
  }
  for (const io::Path& file : folder_.written_at_the_end())
    earlier_endings_[file] = io::number_of(file);
}

io::Snapshot Recorder::snapshot_at(std::int64_t step, std::vector<std::string> datasets) const {
  return {folder_.snapshot(step).filename(), step, static_cast<double>(step) * plan_.dt,
          std::move(datasets), plan_.snapshot_cells};
}

std::vector<FieldAccess> Recorder::snapshot_fields() const {
  std::vector<FieldAccess> fields = simulation_.snapshot_fields();
  for (FieldAccess& field : fields) field.part = plan_.snapshot_cells;
  return fields;
}

// It goes before its snapshot, so that a restart which finds the one has the other too.
void Recorder::add_surface(std::int64_t step) {
  const std::optional<io::Surface> surface = simulation_.surface();
  if (!surface) return;
  ranks::on_first([&] {
    surfaces_[step] = io::write_surface(folder_.surface(step), step,
                                        static_cast<double>(step) * plan_.dt, *surface);
  });
}

void Recorder::add_snapshot(std::int64_t step, bool is_last) {
  const ProfileRegion region("kernos::snapshot");
  writer_.wait();
  if (!plan_.grid || std::exchange(last_snapshot_, step) == step) return;
  add_surface(step);
  const auto write = [this, step, grid = *plan_.grid](const std::vector<FieldAccess>& fields) {
    const io::Snapshot snapshot = snapshot_at(step, names_of(fields));
    io::write_snapshot(folder_.path(), snapshot, grid, fields);
    // The index is written whole, so with thousands of quick snapshots it takes a few at a time. It
    // cannot wait if it names one that has changed.
    const bool is_new = snapshots_.insert_or_assign(step, snapshot).second;
    const bool has_grown = ++written_ > indexed_ + indexed_ / 32;
    if (has_grown || ranks::any(!is_new || since_index_.seconds() > 5)) write_index(fields);
  };
  is_last ? write(snapshot_fields()) : writer_.start(snapshot_fields(), write);
}

void Recorder::write_index(const std::vector<FieldAccess>& fields) {
  indexed_ = written_;
  since_index_ = {};
  ranks::on_first([&] {
    std::string entries;
    for (const auto& [step, entry] : surfaces_) entries += entry;
    if (entries.empty()) std::filesystem::remove(folder_.surface_index());
    if (!entries.empty()) io::write_time_series(folder_.surface_index(), "surfaces", entries);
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
  if (indexed_ < written_) write_index(snapshot_fields());
}

void Recorder::remove_replaced(std::int64_t step) {
  const auto is_later = [&](const auto& entry) { return entry.first > step; };
  if (ranks::any(std::erase_if(snapshots_, is_later) + std::erase_if(surfaces_, is_later) > 0))
    write_index(snapshot_fields());
  ranks::on_first([&] {
    for (const auto& files : {folder_.snapshots(), folder_.surfaces()}) {
      for (const auto& [written_at, file] : files) {
        if (written_at > step) std::filesystem::remove(file);
      }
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
