// What a diffusion run says before it starts.
#pragma once

#include "kernos/cases/diffusion/problem.hpp"

namespace kernos::diffusion {

cases::Plan describe(const Problem& problem);

}  // namespace kernos::diffusion
