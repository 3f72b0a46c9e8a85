// The numbers of the explicit finite-volume scheme.
#pragma once

#include "kernos/core/interpolation.hpp"
#include "kernos/diffusion/settings.hpp"

namespace kernos::diffusion {

// A step adds weight * (neighbour - value) for each neighbour, and growth * value. Working on
// differences keeps a uniform field exactly uniform, however the weights round.
struct Stencil {
  std::array<double, face_count> weights{};
  double growth = 0;
};

Stencil stencil_of(const Settings& settings);

// The largest dt at which no mode grows. Infinite when nothing can diffuse.
double stable_limit(const Settings& settings);

// Nine tenths of the largest dt at which no value overshoots its neighbours.
double default_step(const Settings& settings);

// The value on a face, from the condition there and the cell beside it.
FaceValue face_value(const Settings& settings, int face, const Vector3& at, double time);

}  // namespace kernos::diffusion
