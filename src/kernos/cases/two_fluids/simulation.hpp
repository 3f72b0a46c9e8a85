#pragma once

#include "kernos/cases/lbm/keys.hpp"
#include "kernos/cases/simulation.hpp"

namespace kernos::two_fluids {

std::unique_ptr<cases::Simulation> make_simulation(deck::Deck& deck, const lbm::Keys& keys,
                                                   const cases::Context& context);

}  // namespace kernos::two_fluids
