#pragma once

#include "kernos/cases/lbm/keys.hpp"
#include "kernos/run/app.hpp"

namespace kernos::lbm {

std::unique_ptr<run::Simulation> make_simulation(deck::Deck& deck, const Keys& keys,
                                                 const run::Context& context);

}  // namespace kernos::lbm
