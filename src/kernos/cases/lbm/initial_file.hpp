// A flow that starts from a snapshot, which may have other cells.
#pragma once

#include "kernos/cases/lbm/keys.hpp"
#include "kernos/lbm/settings.hpp"

namespace kernos::lbm {

// Sets Settings::initial_flow and each Windkessel's start, if the deck has a file. A run that is
// under way does not open it.
void read_initial_file(deck::Deck& deck, const Keys& keys, bool is_under_way, Settings& settings);

}  // namespace kernos::lbm
