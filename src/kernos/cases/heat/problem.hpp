// Turns a flow's [heat] into a diffusion problem, and says what it amounts to.
#pragma once

#include "kernos/cases/diffusion/problem.hpp"
#include "kernos/cases/lbm/problem.hpp"

namespace kernos::heat {

struct Coupling {
  std::int64_t every = 1;
  double expansion = 0;
  double reference = 0;
  double span = 0;          // of the values that the deck names
  bool has_levels = false;  // some are given on faces or bodies
};

diffusion::Problem read_problem(deck::Deck& deck, const lbm::Keys& keys, const lbm::Problem& flow,
                                const cases::Context& context);
Coupling read_coupling(deck::Deck& deck, const Keys& keys, const diffusion::Problem& problem);

// For each unit of the span.
double rayleigh_number(const lbm::Problem& flow, const diffusion::Settings& settings,
                       double expansion);
double prandtl_number(const lbm::Problem& flow, const diffusion::Settings& settings);

void describe(const lbm::Problem& flow, const diffusion::Settings& settings,
              const Coupling& coupling, cases::Plan& plan);

}  // namespace kernos::heat
