// How long an explicit step may be.
#pragma once

#include "kernos/diffusion/settings.hpp"

namespace kernos::diffusion {

// Both are infinite when nothing can change.
struct StepLimits {
  double stable;    // no mode grows
  double monotone;  // no value overshoots its neighbours

  double default_step() const { return 0.9 * monotone; }
};

// From the cell that exchanges fastest (Gershgorin's bound), which is sharp in a uniform medium.
StepLimits diffusive_limits(const Settings& settings);

// With the flow, if there is one. Its fastest cell then sets both.
StepLimits step_limits(const Settings& settings);

}  // namespace kernos::diffusion
