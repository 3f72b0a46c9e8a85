#pragma once

#include "kernos/cases/pairs/keys.hpp"
#include "kernos/run/app.hpp"

namespace kernos::pairs {

std::unique_ptr<run::Simulation> make_simulation(deck::Deck& deck, const Keys& keys,
                                                 const run::Context& context);

// The deck that a file of points stands for, when it is given in place of one.
std::optional<std::string> deck_for_points(const io::Path& file);

}  // namespace kernos::pairs
