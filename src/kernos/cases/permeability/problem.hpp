// Turns a deck in permeability mode into a problem.
#pragma once

#include "kernos/cases/lbm/problem.hpp"

namespace kernos::lbm {

struct PermeabilityProblem : Problem {
  std::vector<int> axes;
  double tolerance = 0;
  bool wants_tensor = false;
  std::string unit;              // of length; empty if nothing names it
  std::optional<double> metres;  // in that unit, if known or taken to be 1

  // Off its diagonal the tensor's error is the root of the permeability's.
  double solve_tolerance() const { return wants_tensor ? tolerance * tolerance : tolerance; }
};

PermeabilityProblem read_permeability(deck::Deck& deck, const Keys& keys, Precision precision);

}  // namespace kernos::lbm
