#include "kernos/lbm/steps/stepper_choice.hpp"

namespace kernos::lbm {

template Stepper make_stepper(const Settings&, const FlowView<D3Q19, float>&,
                              const BounceBack<D3Q19, float>&, const SparseTables&);
template Stepper make_stepper(const Settings&, const FlowView<D3Q19, double>&,
                              const BounceBack<D3Q19, double>&, const SparseTables&);

}  // namespace kernos::lbm
