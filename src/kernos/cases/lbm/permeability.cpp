#include "kernos/cases/lbm/permeability.hpp"

#include <fmt/ranges.h>

#include "kernos/geometry/percolation.hpp"

namespace kernos::lbm {

std::optional<Darcy> find_darcy(const Settings& settings, const geometry::Labels& labels) {
  const Grid& grid = settings.grid;
  Darcy darcy{settings.acceleration, {}};
  std::vector<std::string> reasons;
  bool can_flow = false;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const Face& low = settings.faces[2 * axis];
    const Face& high = settings.faces[2 * axis + 1];
    if (low.kind == FaceKind::pressure && high.kind == FaceKind::pressure &&
        low.pressure.is_constant() && high.pressure.is_constant()) {
      darcy.drive[axis] +=
          (low.pressure({}, 0) - high.pressure({}, 0)) / (settings.density * grid.length(axis));
    }
    if (darcy.drive[axis] == 0) continue;
    if (!grid.periodic[axis] && (!low.is_open() || !high.is_open())) {
      reasons.push_back(fmt::format("a face closes {} (make both periodic or open)", "xyz"[axis]));
    } else if (!geometry::percolates(grid, labels, axis)) {
      reasons.push_back(fmt::format(
          "the fluid does not percolate along {}: no path of fluid cells leads {}", "xyz"[axis],
          grid.periodic[axis] ? "round the periodic domain" : "from face to face"));
    } else {
      can_flow = true;
    }
  }
  if (darcy.drive == Vector3{}) return std::nullopt;
  if (!can_flow)
    darcy.blockage = fmt::format("the permeability is 0 because {}", fmt::join(reasons, ", and "));
  return darcy;
}

}  // namespace kernos::lbm
