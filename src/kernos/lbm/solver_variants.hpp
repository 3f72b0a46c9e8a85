#pragma once

#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

// Compiled in one file for each lattice, so that they build side by side.
template <class Lattice, class Real>
std::unique_ptr<Solver> make_variant(const Settings& settings, const Obstacles& obstacles);

}  // namespace kernos::lbm
