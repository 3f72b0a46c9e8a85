#include "kernos/lbm/steps/stepper_choice.hpp"

namespace kernos::lbm {

template Stepper make_stepper(const Settings&, const FlowView<D2Q9, float>&,
                              const BounceBack<D2Q9, float>&, const SparseTables&);
template Stepper make_stepper(const Settings&, const FlowView<D2Q9, double>&,
                              const BounceBack<D2Q9, double>&, const SparseTables&);

}  // namespace kernos::lbm
