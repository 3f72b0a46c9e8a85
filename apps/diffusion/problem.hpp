// Turns a deck into a diffusion problem.
#pragma once

#include "kernos/diffusion/settings.hpp"
#include "kernos/run/app.hpp"
#include "keys.hpp"

namespace kernos::diffusion {

struct Problem {
  Settings settings;
  std::int64_t steps = 0;
  std::optional<double> steady;
  deck::ProbeList probes;
};

Problem read_problem(deck::Deck& deck, const Keys& keys, const run::Context& context);

}  // namespace kernos::diffusion
