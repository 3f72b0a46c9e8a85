// Turns a deck into a flow problem.
#pragma once

#include "kernos/cases/lbm/reference.hpp"

namespace kernos::lbm {

struct Problem : OutputsWanted {
  Settings settings;
  Reference reference;
  bool chooses_layout = true;
  std::int64_t steps = 0;
  std::optional<double> steady;
  deck::BodyList bodies;
  deck::ProbeList probes;
};

Problem read_problem(deck::Deck& deck, const Keys& keys, Precision precision);

}  // namespace kernos::lbm
