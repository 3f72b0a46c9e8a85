#pragma once

#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

// For settings whose stores_moments() holds.
std::unique_ptr<Solver> make_moment_solver(const Settings& settings, const Obstacles& obstacles);

}  // namespace kernos::lbm
