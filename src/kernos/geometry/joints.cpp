#include "kernos/geometry/joints.hpp"

#include "kernos/ranks/decomposition.hpp"

namespace kernos::geometry {

std::int64_t global_part(std::int64_t own) {
  return own == no_part ? no_part : part_on_rank(ranks::index(), own);
}

std::int64_t own_part(std::int64_t global) {
  return global >> 32 == ranks::index() ? global - global_part(0) : no_part;
}

std::vector<Joint> find_joints(const Grid& grid, const PartsOn& parts_on) {
  const auto read = [&](int face, std::int64_t* parts) {
    parts_on(face, parts);
    std::transform(parts, parts + grid.layer_on(face).size(), parts, global_part);
  };
  auto beyond = fetch_ghost_layers<std::int64_t>(grid, read);
  std::vector<Joint> joints;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.is_bounded(2 * axis)) continue;
    std::vector<std::int64_t> own(grid.layer_on(2 * axis).size());
    read(2 * axis, own.data());
    std::vector<std::int64_t>& below = beyond[2 * axis];
    if (below.empty()) {
      below.resize(own.size());
      read(2 * axis + 1, below.data());
    }
    for (std::size_t k = 0; k < own.size(); ++k) {
      const Joint joint{below[k], own[k], grid.owned.low[axis] == 0 ? axis : -1};
      if (joint.from != no_part && joint.to != no_part &&
          (joints.empty() || joints.back() != joint))
        joints.push_back(joint);
    }
  }
  return pool_joints(std::move(joints));
}

std::vector<Joint> pool_joints(std::vector<Joint> own) {
  std::sort(own.begin(), own.end());
  own.erase(std::unique(own.begin(), own.end()), own.end());
  return ranks::gathered(std::move(own));
}

bool winds_around(std::span<const Joint> joints, int axis) {
  const std::vector<bool> winds = group_parts(joints, axis).winds;
  return std::find(winds.begin(), winds.end(), true) != winds.end();
}

Groups group_parts(std::span<const Joint> joints, int axis) {
  struct Way {
    std::int64_t part;
    int turns;
  };
  std::unordered_map<std::int64_t, std::vector<Way>> ways;
  for (const Joint& joint : joints) {
    const int turns = joint.wrapped_axis == axis ? 1 : 0;
    ways[joint.from].push_back({joint.to, turns});
    ways[joint.to].push_back({joint.from, -turns});
  }
  Groups groups;
  std::unordered_map<std::int64_t, int> turns_to;
  for (const Joint& seed : joints) {
    if (turns_to.contains(seed.from)) continue;
    bool winds = false;
    for (std::vector<Way> open{{seed.from, 0}}; !open.empty();) {
      const Way here = open.back();
      open.pop_back();
      const auto [known, is_new] = turns_to.emplace(here.part, here.turns);
      // Two paths to one part that disagree on their turns close such a loop.
      winds = winds || known->second != here.turns;
      if (!is_new) continue;
      groups.of_parts[here.part] = groups.count;
      for (const Way& way : ways[here.part]) open.push_back({way.part, here.turns + way.turns});
    }
    groups.winds.push_back(winds);
    ++groups.count;
  }
  return groups;
}

}  // namespace kernos::geometry
