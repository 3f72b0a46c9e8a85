#include "kernos/geometry/percolation.hpp"

#include <set>

#include "kernos/geometry/runs.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::geometry {
namespace {

// The parts on a face of the domain, each joined to itself so that it gets a group.
std::vector<Joint> parts_on_face(const Grid& grid, const PartsOn& parts_on, int face) {
  std::vector<std::int64_t> parts(grid.cells_on(face).size());
  if (!parts.empty()) parts_on(face, parts.data());
  std::erase(parts, no_part);
  std::vector<Joint> joints;
  for (const std::int64_t part : std::set(parts.begin(), parts.end()))
    joints.push_back({global_part(part), global_part(part), -1});
  return pool_joints(std::move(joints));
}

}  // namespace

std::vector<std::int64_t> percolating_parts(const Grid& grid, const PartsOn& parts_on, int axis) {
  std::vector<Joint> joints = find_joints(grid, parts_on);
  std::array<std::vector<Joint>, 2> ends;
  for (int side = 0; side < 2 && !grid.periodic[axis]; ++side) {
    ends[side] = parts_on_face(grid, parts_on, 2 * axis + side);
    joints.insert(joints.end(), ends[side].begin(), ends[side].end());
  }
  const Groups groups = group_parts(joints, axis);
  std::vector<int> sides(groups.count);
  for (int side = 0; side < 2; ++side) {
    for (const Joint& end : ends[side]) sides[groups.of_parts.at(end.from)] |= 1 << side;
  }
  std::vector<std::int64_t> found;
  for (const auto& [part, group] : groups.of_parts) {
    if (own_part(part) != no_part && (groups.winds[group] || sides[group] == 3))
      found.push_back(own_part(part));
  }
  return found;
}

bool percolates(const Grid& grid, const Labels& labels, int axis) {
  if (labels.body_count() == 0) return true;
  Runs runs(grid, labels.view());
  const auto parts_on = [&](int face, std::int64_t* parts) {
    runs.list_parts(grid.layer_on(face), parts);
  };
  return ranks::any(!percolating_parts(grid, parts_on, axis).empty());
}

}  // namespace kernos::geometry
