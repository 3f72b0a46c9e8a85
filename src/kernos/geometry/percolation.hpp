#pragma once

#include "kernos/geometry/labels.hpp"

namespace kernos::geometry {

// Whether unlabelled cells that share faces lead from one end of the axis to the other or, on a
// periodic axis, all the way round.
bool percolates(const Grid& grid, const Labels& labels, int axis);

}  // namespace kernos::geometry
