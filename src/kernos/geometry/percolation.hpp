#pragma once

#include "kernos/geometry/joints.hpp"
#include "kernos/geometry/labels.hpp"

namespace kernos::geometry {

// This rank's parts that lead from one end of the axis to the other or, on a periodic axis, all the
// way round.
std::vector<std::int64_t> percolating_parts(const Grid& grid, const PartsOn& parts_on, int axis);

// Whether unlabelled cells that share faces do so.
bool percolates(const Grid& grid, const Labels& labels, int axis);

}  // namespace kernos::geometry
