// What steady states and implicit steps share: the rounds of a nonlinear solve, and a flow.
#pragma once

#include "kernos/diffusion/field_solver.hpp"
#include "kernos/diffusion/solves/equation.hpp"

namespace kernos::diffusion {

class SolvingSolver : public FieldSolver<double> {
 public:
  using FieldSolver::FieldSolver;

 protected:
  Equation equation_with(double shift = 0, const double* base = nullptr) const;

  // Each round takes the materials as they are, and solves a little way. It ends when a round finds
  // nothing to do. linearised() gives the round's equation. Throws NotSettled or BrokenLaw.
  Convergence solve_in_rounds(double time, const std::function<Equation()>& linearised);

  // What a flow's solve leaves beyond the bounds is within its tolerance, and goes.
  void trim_to_bounds() const;
};

}  // namespace kernos::diffusion
