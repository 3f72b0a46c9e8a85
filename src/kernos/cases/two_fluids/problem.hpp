// Turns a deck with [second_fluid] into a problem.
#pragma once

#include "kernos/cases/lbm/problem.hpp"
#include "kernos/lbm/two_fluids/settings.hpp"

namespace kernos::two_fluids {

struct Problem : lbm::Problem {
  SecondFluid second;
  std::string step_limit;  // what has set the time step

  Settings both() const { return {settings, second}; }
  std::string gate_name(int gate) const {
    return gate < face_count ? std::string(face_names[gate]) : opening_names[gate - face_count];
  }
};

Problem read_problem(deck::Deck& deck, const lbm::Keys& keys, const cases::Context& context);

}  // namespace kernos::two_fluids
