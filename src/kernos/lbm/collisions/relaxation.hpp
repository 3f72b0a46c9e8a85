#pragma once

#include "kernos/lbm/collisions/smagorinsky.hpp"

namespace kernos::lbm {

// A cell's own rates, which follow its stress: through a viscosity law, or an eddy viscosity. With
// eddies, the odd moments never relax faster than the even ones.
template <class Real>
class Relaxation {
 public:
  explicit Relaxation(const Settings& settings)
      : eddies_(settings), has_eddies_(settings.smagorinsky > 0 ? 1 : 0) {}

  template <class Lattice>
  KERNOS_INLINE Rates<Real> operator()(const Fluid<Lattice, Real>& fluid,
                                       const Stress<Real>& stress) const {
    if (fluid.rate_table != nullptr) return look_up_rates(fluid.rate_table, stress.squares());
    const Real even = eddies_.tau(fluid.even_time, stress);
    const Real least_odd = has_eddies_ * even;
    return {1 / even, 1 / (least_odd > fluid.odd_time ? least_odd : fluid.odd_time)};
  }

 private:
  Smagorinsky<Real> eddies_;
  Real has_eddies_;  // a factor, so that a vector loop needs no branch
};

// Has a CPU's loop compiled once with a table and once without, so that neither has the branch.
template <class Lattice, class Real, class Loop>
KERNOS_INLINE void for_this_fluid(const Fluid<Lattice, Real>& fluid, const Loop& loop) {
  if (fluid.rate_table == nullptr) return loop();
  loop();
}

}  // namespace kernos::lbm
