#pragma once

#include <numbers>

#include "kernos/device/fast_math.hpp"
#include "kernos/lbm/fluid.hpp"

namespace kernos::lbm {

// The relaxation time with Smagorinsky's eddy viscosity (constant dx)^2 |strain rate|. The strain
// rate is the stress over that same time, which gives a quadratic (Hou and others, 1996).
template <class Real>
class Smagorinsky {
 public:
  explicit Smagorinsky(const Settings& settings)
      : factor_(static_cast<Real>(18 * std::numbers::sqrt2 * settings.smagorinsky *
                                  settings.smagorinsky)) {}

  KERNOS_INLINE Real tau(Real molecular, const Stress<Real>& stress) const {
    const Real discriminant =
        multiply_add(factor_, root_of_squares(stress.squares()), molecular * molecular);
    return (molecular + root_of_squares(discriminant)) / 2;
  }

 private:
  Real factor_;
};

}  // namespace kernos::lbm
