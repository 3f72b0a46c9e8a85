// Chooses the checkpoint to go on from, and guards the results of earlier runs.
#pragma once

#include "kernos/cases/simulation.hpp"
#include "kernos/deck/deck.hpp"
#include "kernos/output/output_folder.hpp"
#include "kernos/run/console.hpp"

namespace kernos::run {

struct Restart {
  io::Path file;
  std::string deck;
  cases::Json state;
  bool is_in_folder = false;  // then the folder's history and snapshots go on

  std::int64_t step() const { return state.at("step"); }
};

// The named checkpoint, or if that is empty the newest in the folder that is whole.
Restart find_restart(const io::Path& named, const std::string& app,
                     const std::optional<io::OutputFolder>& folder, Console& console);

// Only the end and the rhythm of the output may differ from the checkpoint's run.
void refuse_changed_problem(const deck::Deck& deck, const Restart& restart);

void refuse_overwriting(const RunOptions& options, const io::OutputFolder& folder,
                        const std::optional<Restart>& restart);

}  // namespace kernos::run
