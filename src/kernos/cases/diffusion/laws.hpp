// What a deck's formulas of the value u need before the run, and say when they fail.
#pragma once

#include "kernos/cases/diffusion/problem.hpp"
#include "kernos/diffusion/solver.hpp"

namespace kernos::diffusion {

// Each range is empty if the deck names none.
struct NamedValues {
  cases::ValueRange background, start;  // at t = 0; the second includes the bodies
  cases::ValueRange levels;             // that faces, surfaces and held bodies draw the field to
};

NamedValues named_values(const deck::Deck& deck, const Problem& problem);

// From the values that the deck names: a start for a steady solve that has none, and for each law
// the number that stands for it. The problem's formulas then no longer depend on u.
void settle_laws(const deck::Deck& deck, Problem& problem, bool has_start);

std::string describe(const BrokenLaw& broken, const deck::Deck& deck, const Problem& problem);
std::string describe(const NotSettled& failure, const Problem& problem, std::int64_t step);

}  // namespace kernos::diffusion
