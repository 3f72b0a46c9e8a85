#include "kernos/run/run_keys.hpp"

namespace kernos::run {

using deck::Range;

RunKeys::RunKeys(const cases::Kind& kind)
    : precision_(schema_.text(
          {"precision",
           kind.has_half_precision ? "of storage and arithmetic; `half` computes in single"
                                   : "of storage and arithmetic",
           "\"double\"", Range::any,
           kind.has_half_precision ? std::vector<std::string>{"double", "single", "half"}
                                   : std::vector<std::string>{"double", "single"}})),
      builder_(kind.declare_keys(schema_)),
      dir_(schema_.path({"output.dir",
                         "the folder for the results; `results/<deck's name>` in the working "
                         "directory when absent; `--out` overrides it"})),
      report_every_(schema_.integer(
          {"output.report_every", "steps between reports", "100", Range::positive})),
      checkpoint_every_(schema_.integer(
          {"output.checkpoint_every", "steps between checkpoints, with one at the end; 0 for none",
           "0", Range::not_negative})),
      wall_time_(schema_.number({"output.wall_time",
                                 "stop with a checkpoint this many seconds after the start", "",
                                 Range::positive})) {
  if (!kind.has_snapshots) return;
  snapshot_every_ =
      schema_.integer({"output.snapshot_every", "steps between snapshots; 0 for only the final one",
                       "0", Range::not_negative});
  snapshots_ = schema_.boolean({"output.snapshots", "whether to write snapshots at all", "true"});
}

Precision RunKeys::read_precision(deck::Deck& deck) const {
  const std::string name = deck.get(precision_);
  if (name == "half") return Precision::float16;
  return name == "single" ? Precision::float32 : Precision::float64;
}

std::optional<io::OutputFolder> RunKeys::read_folder(deck::Deck& deck, io::Path input,
                                                     const RunOptions& options) const {
  // A series of slices goes by its folder.
  if (!input.has_filename() || input.filename().string().find('*') != std::string::npos)
    input = std::filesystem::absolute(input).lexically_normal().parent_path();
  const std::string from_deck = deck.find(dir_).value_or("results" / input.stem());
  if (!options.folder) return std::nullopt;
  return io::OutputFolder(options.folder->empty() ? io::Path(from_deck) : *options.folder);
}

Intervals RunKeys::read_intervals(deck::Deck& deck) const {
  Intervals intervals{deck.get(report_every_), 0, deck.get(checkpoint_every_)};
  if (snapshots_.path.empty()) return intervals;
  const std::int64_t snapshot_every = deck.get(snapshot_every_);
  intervals.final_snapshot = deck.get(snapshots_);
  intervals.snapshot_every = intervals.final_snapshot ? snapshot_every : 0;
  return intervals;
}

}  // namespace kernos::run
