#include "kernos/run/restart.hpp"

#include <fmt/format.h>

#include "kernos/core/errors.hpp"
#include "kernos/output/checkpoint.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::run {
namespace {

Restart read_restart(const io::Path& file, const std::string& app, const OutputFolder& folder) {
  const io::CheckpointHeader header = io::verify_checkpoint(file);
  Restart restart{file, header.deck, Json::parse(header.state)};
  if (const std::string writer = restart.state.at("app"); writer != app) {
    throw InputError(
        fmt::format("{} was written by {}; restart it with that", file.string(), writer));
  }
  std::error_code missing_is_different;
  restart.is_in_folder =
      std::filesystem::equivalent(file, folder.checkpoint(restart.step()), missing_is_different);
  return restart;
}

void look_for_results(const CommandLine& given, const OutputFolder& folder,
                      const std::optional<Restart>& restart) {
  if (given.force || !folder.has_results()) return;
  if (restart && restart->is_in_folder) {
    if (given.restart_file.empty() || folder.checkpoints().rbegin()->first == restart->step())
      return;
    throw InputError(fmt::format(
        "{} holds results from after step {}; add --force to replace them, or choose another --out",
        folder.path().string(), restart->step()));
  }
  throw InputError(fmt::format(
      "{} holds the results of another run; add --force to replace them, use --restart to go on "
      "with that run, or choose another --out",
      folder.path().string()));
}

}  // namespace

Restart find_restart(const CommandLine& given, const std::string& app, const OutputFolder& folder,
                     Console& console) {
  std::vector<std::int64_t> steps;
  ranks::on_first([&] {
    for (const auto& [step, file] : folder.checkpoints()) steps.push_back(step);
  });
  std::vector<io::Path> newest_first;
  for (const std::int64_t step : ranks::gathered(steps))
    newest_first.insert(newest_first.begin(), folder.checkpoint(step));
  if (!given.restart_file.empty()) newest_first = {given.restart_file};
  for (const io::Path& file : newest_first) {
    try {
      return read_restart(file, app, folder);
    } catch (const InputError&) {
      throw;
    } catch (const std::exception& error) {
      if (!given.restart_file.empty()) {
        throw InputError(fmt::format("--restart: {}; name a whole checkpoint", error.what()));
      }
      console.warn(fmt::format("skipping a damaged checkpoint: {}", error.what()));
    }
  }
  throw InputError(fmt::format(
      "--restart: {} holds no usable checkpoint (a run writes them when it is interrupted, and "
      "with output.checkpoint_every); check --out, or start afresh without --restart",
      folder.path().string()));
}

void refuse_changed_problem(const deck::Deck& deck, const Restart& restart) {
  const auto difference = deck.difference_from(
      restart.deck, {"time.steps", "time.end", "time.steady", "output", "line", "domain.ranks",
                     "lbm.layout", "points.file", "other.file"});
  if (!difference) return;
  throw InputError(fmt::format(
      "{} in {}; a restart may change only the end of the run and [output], so undo that or start "
      "afresh",
      *difference, restart.file.string()));
}

void refuse_overwriting(const CommandLine& given, const OutputFolder& folder,
                        const std::optional<Restart>& restart) {
  ranks::on_first([&] { look_for_results(given, folder, restart); });
}

}  // namespace kernos::run
