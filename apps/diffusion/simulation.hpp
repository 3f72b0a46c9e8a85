#pragma once

#include "problem.hpp"

namespace kernos::diffusion {

std::unique_ptr<run::Simulation> make_simulation(const deck::Deck& deck, Problem problem);

}  // namespace kernos::diffusion
