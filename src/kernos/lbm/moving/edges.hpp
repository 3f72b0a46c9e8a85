// The lines through the cells' centres miss a sharp edge by up to a cell. A blade's force would
// then jump with the number of lines that happen to meet it.
#pragma once

#include "kernos/lbm/moving/skin.hpp"

namespace kernos::lbm {

// The points, with a row `inset` cells from each sharp edge.
std::vector<WallPoint> with_edges(std::vector<WallPoint> points, const geometry::Shape& solid,
                                  const Grid& grid, double inset);

}  // namespace kernos::lbm
