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

// The parts of that which two fluids share. First the domain, its faces, bodies and openings.
Problem read_flow_scene(deck::Deck& deck, const Keys& keys, const cases::Context& context);
// From lbm.tau or lbm.lattice_velocity, once the viscosity is known.
double read_tau(deck::Deck& deck, const Keys& keys, const Settings& settings);
// Once tau is known: the outputs, the layout, the count of steps and the reference scales.
void read_run(deck::Deck& deck, const Keys& keys, Problem& problem);

}  // namespace kernos::lbm
