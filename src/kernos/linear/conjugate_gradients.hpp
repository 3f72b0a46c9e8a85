#pragma once

#include "kernos/diffusion/solver.hpp"
#include "kernos/linear/multigrid.hpp"

namespace kernos::diffusion {

// The field and the residual are in double precision. The directions need not be: any direction
// is valid, as long as both are updated with the same one.
class ConjugateGradients {
 public:
  // Serves any equation with the same rates and shift.
  ConjugateGradients(const Equation& equation, const Model<double>& model);

  // Improves the field until both the residual and the imbalance are small, or down to what its
  // rounding allows. Throws NotConverged otherwise. The field's ghosts must be up to date, and stay
  // so.
  Convergence solve(const Equation& equation, double* field, const Stopping& stopping) const;

  struct Vectors {
    Array<double> residual, product;
    Array<float> correction, direction;
  };

 private:
  Multigrid multigrid_;  // first, so that its scratch is gone before the vectors come
  Vectors vectors_;
};

}  // namespace kernos::diffusion
