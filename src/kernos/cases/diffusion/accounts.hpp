// Words what a run tells of its bodies, and its energy balance.
#pragma once

#include "kernos/cases/diffusion/problem.hpp"
#include "kernos/diffusion/solver.hpp"

namespace kernos::diffusion {

void add_body_columns(const Problem& problem, Solver& solver, cases::Report& report);

// To results that have the faces' and the openings' flows.
void add_accounts(const Problem& problem, Solver& solver, cases::Json& results);

// For the console, from those.
std::vector<std::string> word_accounts(const Problem& problem, const cases::Json& results);

}  // namespace kernos::diffusion
