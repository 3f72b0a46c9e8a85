// Anderson's mixing: each iteration adds the preconditioned residual, less what the last few tell
// it would overdo. On a linear problem that is much like GMRES, so it needs no symmetry. It also
// copes with a residual that is not quite linear, as a flux limiter makes it.
#pragma once

#include "kernos/linear/conjugate_gradients.hpp"

namespace kernos::linear {

class AndersonMixing {
 public:
  static constexpr int depth = 6;

  explicit AndersonMixing(std::unique_ptr<const Operator> matrix);

  // As ConjugateGradients::solve(). The residual that it reports is the largest correction, over
  // the field's range.
  Convergence solve(const FindResidual& find_residual, double* field,
                    const Stopping& stopping) const;

  struct Vectors {
    Array<double> residual;
    Array<float> correction;
    // For each of the last iterations: how the correction changed, and that plus the step.
    std::array<Array<float>, depth> changes, moves;
  };

 private:
  std::unique_ptr<const Operator> matrix_;
  Vectors vectors_;
};

}  // namespace kernos::linear
