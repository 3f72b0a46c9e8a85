// Chooses the checkpoint to go on from.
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

// The named checkpoint, or if that is empty the newest in the folder that is whole. None if the
// folder's run was killed before its first.
std::optional<Restart> find_restart(const io::Path& named, const std::string& app,
                                    const std::optional<io::OutputFolder>& folder,
                                    Console& console);

// Only the end of the run and what it puts out may differ from the checkpoint's run.
void refuse_changed_problem(const deck::Deck& deck, const Restart& restart);

}  // namespace kernos::run
