#pragma once

#include "kernos/diffusion/model/model.hpp"

namespace kernos::diffusion {

// For a field that has moved on from `before` as if its capacities were constant: gives each node
// the value at which it really holds the heat that it has gained. So no step jumps over the latent
// heat (Swaminathan and Voller, 1993). It fills the ghosts.
void keep_heat(const Model<double>& model, const double* before, double* field);

}  // namespace kernos::diffusion
