// Turns a deck into a flow problem.
#pragma once

#include "kernos/cases/lbm/reference.hpp"

namespace kernos::lbm {

struct Problem : cases::Scene, OutputsWanted {
  Settings settings;
  Reference reference;
  bool chooses_layout = true;
  std::int64_t steps = 0;
};

Problem read_problem(deck::Deck& deck, const Keys& keys, Precision precision);

}  // namespace kernos::lbm
