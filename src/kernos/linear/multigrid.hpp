// The preconditioner: red-black Gauss-Seidel on the cells, around a solve on the coarse levels.
// It stores single precision, in units that bring the largest diagonal and residual to 1.
#pragma once

#include "kernos/diffusion/solves/equation.hpp"
#include "kernos/linear/coarse_levels.hpp"

namespace kernos::diffusion {

class Multigrid {
 public:
  // Serves any equation with the same rates and shift.
  Multigrid(const Equation& equation, const Grid& grid, const Exchange& halo);

  // correction * the returned unit estimates the error that the residual stands for.
  double apply(const double* residual, double largest_residual, float* correction) const;

  struct Finest {
    Equation equation;
    Exchange halo;
    int parity;                // of the box's first cell, by which its colours are swapped
    double scale = 1;          // of the matrix
    std::vector<Box> parts{};  // in none of which two neighbours share a colour
    Array<float> inverse_diagonal{};
    Transfer transfer{};
  };

 private:
  Finest finest_;
  CoarseLevels coarse_;
};

}  // namespace kernos::diffusion
