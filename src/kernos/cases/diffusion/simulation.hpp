#pragma once

#include "kernos/cases/diffusion/keys.hpp"
#include "kernos/run/app.hpp"

namespace kernos::diffusion {

std::unique_ptr<run::Simulation> make_simulation(deck::Deck& deck, const Keys& keys,
                                                 const run::Context& context);

}  // namespace kernos::diffusion
