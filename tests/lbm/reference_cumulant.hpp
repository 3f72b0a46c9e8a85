// The cumulant collision from its definition: the cumulants are the coefficients of the logarithm
// of the moments' generating function. It knows nothing of Gaussians or of transforms by axis.
#pragma once

#include <vector>

#include "kernos/core/vector.hpp"

namespace kernos::lbm {

struct CumulantStep {
  int dimensions;
  double shear_rate;  // all other rates are 1
  Vector3 acceleration;
};

// `shares` sum to 1, with one for each of the lattice's directions.
std::vector<double> collide_cumulants(const std::vector<Vector3>& directions,
                                      const std::vector<double>& shares, const CumulantStep& step);

}  // namespace kernos::lbm
