#pragma once

#include <functional>
#include <memory>

#include "kernos/device/array.hpp"
#include "kernos/linear/convergence.hpp"
#include "kernos/linear/operator.hpp"

namespace kernos::linear {

// The scales against which a residual counts as small, summed over all ranks' free cells.
// None but the noises changes when a constant is added to the field.
struct Balance {
  double net = 0;          // all that enters, less all that leaves
  double throughflow = 0;  // the mean of the two
  double dissipation = 0;  // rate * difference² over all links
  double largest_residual = 0;
  double net_noise = 0;          // what rounding the field leaves in `net`
  double dissipation_noise = 0;  // and in the error's dissipation
  double least = 0;              // of the field; conjugate gradients do without these two
  double greatest = 0;
};

// Fills in the true residual of a field in the owned cells. The right side comes in only here.
using FindResidual = std::function<Balance(const double* field, double* residual)>;

// The field and the residual are in double precision. The directions need not be: any direction
// is valid, as long as both are updated with the same one.
class ConjugateGradients {
 public:
  explicit ConjugateGradients(std::unique_ptr<const Operator> matrix);

  // Improves the field until both the residual and the imbalance are small, or down to what its
  // rounding allows. Throws NotConverged otherwise. The field's ghosts must be up to date, and stay
  // so.
  Convergence solve(const FindResidual& find_residual, double* field,
                    const Stopping& stopping) const;

  struct Vectors {
    Array<double> residual, product;
    Array<float> correction, direction;
  };

 private:
  std::unique_ptr<const Operator> matrix_;
  Vectors vectors_;
};

}  // namespace kernos::linear
