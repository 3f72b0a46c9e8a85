#include "kernos/diffusion/winding.hpp"

#include <unordered_map>
#include <vector>

namespace kernos::diffusion {

bool winds_around(std::span<const Crossing> crossings) {
  struct Way {
    std::int64_t part;
    int turns;
  };
  std::unordered_map<std::int64_t, std::vector<Way>> ways;
  for (const Crossing& crossing : crossings) {
    ways[crossing.from].push_back({crossing.to, 1});
    ways[crossing.to].push_back({crossing.from, -1});
  }
  // Two paths to one part that disagree on their turns close such a loop.
  std::unordered_map<std::int64_t, int> turns_to;
  for (const Crossing& seed : crossings) {
    if (turns_to.contains(seed.from)) continue;
    for (std::vector<Way> open{{seed.from, 0}}; !open.empty();) {
      const Way here = open.back();
      open.pop_back();
      const auto [known, is_new] = turns_to.emplace(here.part, here.turns);
      if (known->second != here.turns) return true;
      if (!is_new) continue;
      for (const Way& way : ways[here.part]) open.push_back({way.part, here.turns + way.turns});
    }
  }
  return false;
}

}  // namespace kernos::diffusion
