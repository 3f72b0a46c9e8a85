// The bodies' cells as seen along an axis.
#pragma once

#include "kernos/cases/scene/picture_keys.hpp"
#include "kernos/cases/scene/scene.hpp"

namespace kernos::cases {

// Each rank gives its own labels. `thin` are its cells that have a thin wall above them on the
// axis.
struct Sight {
  const Scene& scene;
  const geometry::Labels& labels;
  int axis;
  std::vector<Index3> thin{};
};

// Of the bodies that are not inverted; per unit of depth in 2D.
double frontal_area(const Sight& sight);

// Coloured by how near each is. Where a body is inverted it shows the space in that. Only the
// first rank gets the picture.
std::string draw_outline(const Sight& sight, const Pictures& pictures);

}  // namespace kernos::cases
