#include "kernos/run/output_keys.hpp"

namespace kernos::run {

using deck::Range;

OutputKeys::OutputKeys(deck::Schema& schema, bool has_snapshots)
    : dir_(schema.path({"output.dir",
                        "the folder for the results; `results/<deck's name>` in the working "
                        "directory when absent; `--out` overrides it"})),
      report_every_(
          schema.integer({"output.report_every", "steps between reports", "100", Range::positive})),
      checkpoint_every_(schema.integer(
          {"output.checkpoint_every", "steps between checkpoints, with one at the end; 0 for none",
           "0", Range::not_negative})),
      wall_time_(schema.number({"output.wall_time",
                                "stop with a checkpoint this many seconds after the start", "",
                                Range::positive})) {
  if (!has_snapshots) return;
  snapshot_every_ =
      schema.integer({"output.snapshot_every", "steps between snapshots; 0 for only the final one",
                      "0", Range::not_negative});
  snapshots_ = schema.boolean({"output.snapshots", "whether to write snapshots at all", "true"});
}

OutputFolder OutputKeys::read_folder(deck::Deck& deck, const CommandLine& given) const {
  // A series of slices goes by its folder.
  io::Path input = given.deck;
  if (!input.has_filename() || input.filename().string().find('*') != std::string::npos)
    input = std::filesystem::absolute(input).lexically_normal().parent_path();
  const std::string from_deck = deck.find(dir_).value_or("results" / input.stem());
  return OutputFolder(given.out.empty() ? from_deck : given.out);
}

Rhythm OutputKeys::read_rhythm(deck::Deck& deck) const {
  Rhythm rhythm{deck.get(report_every_), 0, deck.get(checkpoint_every_)};
  if (snapshots_.path.empty()) return rhythm;
  const std::int64_t snapshot_every = deck.get(snapshot_every_);
  rhythm.final_snapshot = deck.get(snapshots_);
  rhythm.snapshot_every = rhythm.final_snapshot ? snapshot_every : 0;
  return rhythm;
}

}  // namespace kernos::run
