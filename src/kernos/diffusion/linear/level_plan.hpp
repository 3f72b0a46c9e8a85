// Chooses each coarse level's blocks, and how often a cycle visits it.
#pragma once

#include "kernos/diffusion/linear/graph.hpp"

namespace kernos::diffusion {

class LevelPlan {
 public:
  LevelPlan(const std::array<int, 3>& cells, const Vector3& mean_exchanges)
      : counts_(cells),
        strengths_(mean_exchanges),
        affordable_nodes_(static_cast<double>(cells[0]) * cells[1] * cells[2]) {}

  // Where one axis conducts far better, the blocks grow along it alone.
  Grouping next_grouping() {
    Grouping grouping{counts_, {1, 1, 1}};
    const auto urgency = [&](int axis) {
      const int size = grouping.sizes[axis];
      return size < counts_[axis] ? strengths_[axis] / (size * size) : -1;
    };
    for (int doubling = 0; doubling < 3; ++doubling) {
      const int axis = std::ranges::max(std::array{0, 1, 2}, {}, urgency);
      // Two doublings bound the memory. A third is only worth it on the third axis.
      if (urgency(axis) < 0 || (doubling == 2 && grouping.sizes[axis] > 1)) break;
      grouping.sizes[axis] *= 2;
    }
    for (int axis = 0; axis < 3; ++axis) strengths_[axis] /= grouping.sizes[axis];
    counts_ = grouping.coarse().counts;
    return grouping;
  }

  // Two, as long as the level then does no more work than the cells.
  int cycles_for(int nodes) {
    const int cycles = 2.0 * nodes <= affordable_nodes_ ? 2 : 1;
    affordable_nodes_ /= cycles;
    return cycles;
  }

 private:
  std::array<int, 3> counts_;
  Vector3 strengths_;
  double affordable_nodes_;
};

}  // namespace kernos::diffusion
