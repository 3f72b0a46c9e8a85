// The flows that the projection must keep: through `inflow` faces and openings.
#pragma once

#include "kernos/diffusion/advection/face_rates.hpp"
#include "kernos/diffusion/model/model.hpp"

namespace kernos::diffusion {

bool has_given_flow(const Settings& settings, int face);

// By cell. Empty without openings.
Array<double> port_rates(const Settings& settings, const Layout& layout);

// Makes those flows ones that can be kept, and returns whether there are any. `potential` is the
// projection's model.
bool settle_inlets(const Settings& settings, const Model<double>& potential,
                   const FaceRates<double>& rates, const Array<double>& ports);

}  // namespace kernos::diffusion
