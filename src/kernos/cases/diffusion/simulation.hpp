// A diffusion run that another case drives.
#pragma once

#include "kernos/cases/diffusion/problem.hpp"
#include "kernos/diffusion/solver.hpp"

namespace kernos::diffusion {

class Run : public cases::Simulation {
 public:
  virtual const Problem& problem() const = 0;
  virtual Solver& solver() const = 0;  // once it has started
};

std::unique_ptr<Run> make_run(const deck::Deck& deck, Problem problem,
                              const cases::Context& context);

}  // namespace kernos::diffusion
