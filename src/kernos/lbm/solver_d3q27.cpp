#include "kernos/lbm/lattice_solver.hpp"

namespace kernos::lbm {

template std::unique_ptr<Solver> make_variant<D3Q27, float>(const Settings&, const Obstacles&);
template std::unique_ptr<Solver> make_variant<D3Q27, double>(const Settings&, const Obstacles&);

}  // namespace kernos::lbm
