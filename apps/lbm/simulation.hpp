#pragma once

#include "kernos/run/app.hpp"
#include "problem.hpp"

namespace kernos::lbm {

std::unique_ptr<run::Simulation> make_simulation(const deck::Deck& deck, Problem problem);

}  // namespace kernos::lbm
