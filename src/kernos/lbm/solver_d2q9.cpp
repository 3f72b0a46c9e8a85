#include "kernos/lbm/lattice_solver.hpp"

namespace kernos::lbm {

template std::unique_ptr<Solver> make_variant<D2Q9, float>(const Settings&, const Obstacles&);
template std::unique_ptr<Solver> make_variant<D2Q9, double>(const Settings&, const Obstacles&);

}  // namespace kernos::lbm
