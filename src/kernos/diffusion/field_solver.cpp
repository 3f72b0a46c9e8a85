#include "kernos/diffusion/field_solver.hpp"

namespace kernos::diffusion {

template class FieldSolver<float>;
template class FieldSolver<double>;

}  // namespace kernos::diffusion
