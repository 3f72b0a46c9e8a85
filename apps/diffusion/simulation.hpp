#pragma once

#include "kernos/run/app.hpp"
#include "keys.hpp"

namespace kernos::diffusion {

std::unique_ptr<run::Simulation> make_simulation(deck::Deck& deck, const Keys& keys,
                                                 const run::Context& context);

}  // namespace kernos::diffusion
