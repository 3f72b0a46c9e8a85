#pragma once

#include "kernos/cases/lbm/keys.hpp"
#include "kernos/cases/simulation.hpp"

namespace kernos::lbm {

std::unique_ptr<cases::Simulation> make_permeability(deck::Deck& deck, const Keys& keys,
                                                     const cases::Context& context);

// The deck that an image stands for.
std::optional<std::string> deck_for_scan(const io::Path& file);

}  // namespace kernos::lbm
