// Which points lie near some of them. It runs on the host, where frames are read.
#pragma once

#include "kernos/pairs/lattice.hpp"

namespace kernos::pairs {

// For each point, whether one of the centres is nearer than the radius, by its nearest image.
std::vector<bool> within_shell(const Points& points, const Lattice& lattice,
                               const std::vector<int>& centres, double radius);

}  // namespace kernos::pairs
