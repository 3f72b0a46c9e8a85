// One translation unit each, so that they compile side by side.
#pragma once

#include "kernos/diffusion/solver.hpp"

namespace kernos::diffusion {

std::unique_ptr<Solver> make_explicit_solver(const Settings& settings);
std::unique_ptr<Solver> make_advection_solver(const Settings& settings);
std::unique_ptr<Solver> make_implicit_solver(const Settings& settings);
std::unique_ptr<Solver> make_steady_solver(const Settings& settings);
std::unique_ptr<Solver> make_effective_solver(const Settings& settings);

}  // namespace kernos::diffusion
