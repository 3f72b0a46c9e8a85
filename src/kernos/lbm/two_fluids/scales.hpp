#pragma once

#include "kernos/lbm/two_fluids/settings.hpp"
#include "kernos/lbm/units.hpp"

namespace kernos::two_fluids {

// What one lattice unit is in the user's units. That of density is the heavy fluid's.
struct Scales : lbm::Units {
  double volume;
  double stress;
  bool is_second_heavy;

  explicit Scales(const Settings& settings)
      : Units(settings.flow),
        volume(settings.flow.grid.cell_volume()),
        stress(settings.heavy_density() * velocity * velocity),
        is_second_heavy(settings.is_second_heavy()) {}

  // Turns the heavy fluid's fraction into the second one's, and back.
  constexpr double swapped(double fraction) const {
    return is_second_heavy ? fraction : 1 - fraction;
  }
};

}  // namespace kernos::two_fluids
