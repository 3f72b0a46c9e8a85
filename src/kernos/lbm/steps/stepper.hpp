// Chooses the kernels that step a flow. They are compiled apart from the rest of the solver.
#pragma once

#include <functional>

#include "kernos/lbm/boundaries/bodies.hpp"

namespace kernos::lbm {

struct Stepper {
  // Trades a step's results with the other ranks.
  using Share = std::function<void(Phase, const std::function<void()>& meanwhile)>;
  using Many = std::function<void(Phase first, int steps, const Share&)>;

  std::function<void(Phase)> rim;  // what other ranks wait for, and perhaps more
  std::function<void(Phase)> core;
  Many many{};  // whole steps; empty if not worth it
};

template <class Lattice, class Real>
Stepper make_stepper(const Settings& settings, const FlowView<Lattice, Real>& flow,
                     const BounceBack<Lattice, Real>& bounce_back, const SparseTables& tables);

}  // namespace kernos::lbm
