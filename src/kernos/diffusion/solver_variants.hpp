// One translation unit each, so that they compile side by side.
#pragma once

#include "kernos/diffusion/solver.hpp"

namespace kernos::diffusion {

std::unique_ptr<Solver> make_explicit_solver(const Settings& settings);
std::unique_ptr<Solver> make_advection_solver(const Settings& settings);
std::unique_ptr<Solver> make_implicit_solver(const Settings& settings);
std::unique_ptr<Solver> make_steady_solver(const Settings& settings);
std::unique_ptr<Solver> make_effective_solver(const Settings& settings);
std::unique_ptr<Solver> make_electrode_solver(const Settings& settings);

// In which the field is stored. A narrow melting range needs all digits, as solves do.
inline Precision working_precision(const Settings& settings) {
  return settings.method == Method::explicit_steps && !settings.has_laws() ? settings.precision
                                                                           : Precision::float64;
}

}  // namespace kernos::diffusion
