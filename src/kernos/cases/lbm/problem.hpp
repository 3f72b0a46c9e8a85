// Turns a deck into a flow problem.
#pragma once

#include "kernos/cases/lbm/reference.hpp"
#include "kernos/cases/simulation.hpp"

namespace kernos::lbm {

struct Problem : cases::Scene, OutputsWanted {
  Settings settings;
  std::vector<std::string> opening_names;
  Reference reference;
  bool chooses_layout = true;
  std::int64_t steps = 0;
};

Problem read_problem(deck::Deck& deck, const Keys& keys, const cases::Context& context);

}  // namespace kernos::lbm
