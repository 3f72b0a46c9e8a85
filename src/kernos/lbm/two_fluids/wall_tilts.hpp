// The tread of a staircase does not face the way that its surface does, and a contact angle would
// be off by as much. Shapes and meshes know better.
#pragma once

#include "kernos/lbm/solver.hpp"

namespace kernos::two_fluids {

struct WallTilt {
  std::uint32_t fluid;           // an offset in the dense layout
  std::array<float, 3> missing;  // from the sum of its closed links, each reversed and weighted
};

// One for each owned cell beside such a surface.
std::vector<WallTilt> find_wall_tilts(const lbm::Settings& settings, const lbm::Links& links);

}  // namespace kernos::two_fluids
