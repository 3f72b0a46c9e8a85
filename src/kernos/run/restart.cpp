#include "kernos/run/restart.hpp"

#include <fmt/format.h>

#include "kernos/core/errors.hpp"
#include "kernos/output/checkpoint.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::run {
namespace {

Restart read_restart(const io::Path& file, const std::string& app,
                     const std::optional<io::OutputFolder>& folder) {
  const io::CheckpointHeader header = io::verify_checkpoint(file);
  Restart restart{file, header.deck, cases::Json::parse(header.state)};
  if (const std::string writer = restart.state.at("app"); writer != app) {
    throw InputError(
        fmt::format("{} was written by {}; restart it with that", file.string(), writer));
  }
  std::error_code missing_is_different;
  restart.is_in_folder =
      folder &&
      std::filesystem::equivalent(file, folder->checkpoint(restart.step()), missing_is_different);
  return restart;
}

std::vector<io::Path> newest_first(const io::OutputFolder& folder) {
  std::vector<std::int64_t> steps;
  ranks::on_first([&] {
    for (const auto& [step, file] : folder.checkpoints()) steps.push_back(step);
  });
  std::vector<io::Path> files;
  for (const std::int64_t step : ranks::gathered(steps))
    files.insert(files.begin(), folder.checkpoint(step));
  return files;
}

}  // namespace

std::optional<Restart> find_restart(const io::Path& named, const std::string& app,
                                    const std::optional<io::OutputFolder>& folder,
                                    Console& console) {
  if (named.empty() && !folder)
    throw InputError("a restart needs a checkpoint's name, or a folder");
  const std::vector<io::Path> candidates =
      named.empty() ? newest_first(*folder) : std::vector{named};
  if (candidates.empty() && ranks::any(ranks::is_first() && folder.value().was_cut_short())) {
    console.print("the last run was killed before its first checkpoint, so it starts again");
    return std::nullopt;
  }
  for (const io::Path& file : candidates) {
    try {
      return read_restart(file, app, folder);
    } catch (const InputError&) {
      throw;
    } catch (const std::exception& error) {
      if (!named.empty()) {
        throw InputError(fmt::format("--restart: {}; name a whole checkpoint", error.what()));
      }
      console.warn(fmt::format("skipping a damaged checkpoint: {}", error.what()));
    }
  }
  throw InputError(fmt::format(
      "--restart: {} holds no usable checkpoint (a run writes them when it is interrupted, and "
      "with output.checkpoint_every); check --out, or start afresh without --restart",
      folder.value().path().string()));
}

void refuse_changed_problem(const deck::Deck& deck, const Restart& restart) {
  const auto difference = deck.difference_from(
      restart.deck, {"time.steps", "time.end", "time.steady", "output", "line", "probe", "average",
                     "domain.ranks", "lbm.layout", "points.file", "other.file", "randoms.file",
                     "points.topology", "other.topology"});
  if (!difference) return;
  throw InputError(
      fmt::format("{} in {}; a restart may change only the end of the run, [output], [average], "
                  "probes and lines, so undo that or start "
                  "afresh",
                  *difference, restart.file.string()));
}

}  // namespace kernos::run
