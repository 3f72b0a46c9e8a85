// Chooses the kernels that step a flow. They are compiled apart from the rest of the solver.
#pragma once

#include <functional>

#include "kernos/lbm/bodies.hpp"

namespace kernos::lbm {

struct Stepper {
  std::function<void(Phase)> rim;  // what other ranks wait for, and perhaps more
  std::function<void(Phase)> core;
  std::function<void(Phase first, int steps)> many{};  // with bouncing back; empty if not worth it
};

template <class Lattice, class Real>
Stepper make_stepper(const Settings& settings, const FlowView<Lattice, Real>& flow,
                     const BounceBack<Lattice, Real>& bounce_back, const SparseTables& tables);

}  // namespace kernos::lbm
