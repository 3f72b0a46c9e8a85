#include "kernos/geometry/percolation.hpp"

#include "kernos/geometry/runs.hpp"

namespace kernos::geometry {
namespace {

// Joining both ends to the outside turns a path between them into a loop.
std::vector<Joint> joints_to_outside(const Grid& grid, Runs& runs, int axis) {
  constexpr std::int64_t outside = no_part - 1;
  std::vector<Joint> joints;
  for (const int face : {2 * axis, 2 * axis + 1}) {
    std::vector<std::int64_t> parts(grid.cells_on(face).size());
    runs.list_parts(grid.cells_on(face), parts.data());
    for (const std::int64_t part : parts) {
      if (part != no_part)
        joints.push_back({outside, global_part(part), is_high(face) ? axis : -1});
    }
  }
  return pool_joints(std::move(joints));
}

}  // namespace

bool percolates(const Grid& grid, const Labels& labels, int axis) {
  if (labels.body_count() == 0) return true;
  Runs runs(grid, labels.view());
  std::vector<Joint> joints = runs.joints();
  if (!grid.periodic[axis])
    std::ranges::copy(joints_to_outside(grid, runs, axis), std::back_inserter(joints));
  return winds_around(joints, axis);
}

}  // namespace kernos::geometry
