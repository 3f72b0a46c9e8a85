// The parts of a medium that hang together are found in each rank's box, as if nothing crossed its
// sides. Joints then tie them together, between ranks and across periodic faces.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "kernos/core/grid.hpp"

namespace kernos::geometry {

inline constexpr std::int64_t no_part = -1;

// Numbers this rank's part, which is below 2^32, among those of all ranks.
std::int64_t global_part(std::int64_t own);
constexpr std::int64_t part_on_rank(int rank, std::int64_t part) {
  return (std::int64_t{rank} << 32) + part;
}
// The reverse, or no_part for another rank's.
std::int64_t own_part(std::int64_t global);

struct Joint {
  std::int64_t from;  // on the low side
  std::int64_t to;
  std::int64_t wrapped_axis;  // whose periodic faces it crosses, or -1

  auto operator<=>(const Joint&) const = default;  // NOLINT(*-use-nullptr): a false alarm
};

// Fills in the part of each cell of Grid::layer_on(face), or no_part where nothing crosses.
using PartsOn = std::function<void(int face, std::int64_t* parts)>;

// Every rank gets those of all ranks, each joint once.
std::vector<Joint> find_joints(const Grid& grid, const PartsOn& parts_on);

// The same for a list from each rank.
std::vector<Joint> pool_joints(std::vector<Joint> own);

// Whether some closed path crosses the axis's faces more often one way than the other, and so
// leads on for ever.
bool winds_around(std::span<const Joint> joints, int axis);

// Numbers the groups of joined parts from 0.
struct Groups {
  std::unordered_map<std::int64_t, std::int64_t> of_parts;
  std::int64_t count = 0;
  std::vector<bool> winds{};  // whether each leads around the axis that was asked about
};
Groups group_parts(std::span<const Joint> joints, int axis = 0);

}  // namespace kernos::geometry
