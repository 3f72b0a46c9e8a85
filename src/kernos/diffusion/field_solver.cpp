#include "kernos/diffusion/field_solver.hpp"

namespace kernos::diffusion {

template class Model<float>;
template class Model<double>;
template class FieldSolver<float>;
template class FieldSolver<double>;

}  // namespace kernos::diffusion
