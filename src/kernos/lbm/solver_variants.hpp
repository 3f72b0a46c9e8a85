#pragma once

#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

// Compiled in one file for each lattice, so that they build side by side.
template <class Lattice, class Real>
std::unique_ptr<Solver> make_variant(const Settings& settings, const Obstacles& obstacles);

extern template std::unique_ptr<Solver> make_variant<D2Q9, float>(const Settings&,
                                                                  const Obstacles&);
extern template std::unique_ptr<Solver> make_variant<D2Q9, double>(const Settings&,
                                                                   const Obstacles&);
extern template std::unique_ptr<Solver> make_variant<D3Q19, float>(const Settings&,
                                                                   const Obstacles&);
extern template std::unique_ptr<Solver> make_variant<D3Q19, double>(const Settings&,
                                                                    const Obstacles&);
extern template std::unique_ptr<Solver> make_variant<D3Q27, float>(const Settings&,
                                                                   const Obstacles&);
extern template std::unique_ptr<Solver> make_variant<D3Q27, double>(const Settings&,
                                                                    const Obstacles&);

}  // namespace kernos::lbm
