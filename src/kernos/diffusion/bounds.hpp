// The values that a field cannot leave.
#pragma once

#include "kernos/core/interval.hpp"
#include "kernos/diffusion/settings.hpp"

namespace kernos::diffusion {

// Anywhere in the domain, and at any time.
Interval bounds_in(const Grid& grid, const Formula& formula);

// Of all that the field is drawn to: held values, ambients and inflows. Low is above high if there
// is none.
Interval bounds_of_levels(const Settings& settings);

// For a field that starts within `start`. A source or a given flux leaves no bound on its side.
Interval bounds_of_field(const Settings& settings, Interval start);

}  // namespace kernos::diffusion
