#pragma once

#include <cmath>
#include <numeric>
#include <optional>

#include "kernos/linear/graph.hpp"

namespace kernos::linear {

// Chooses each coarse level's blocks, and how often a cycle visits it. All ranks choose alike.
class LevelPlan {
 public:
  // A cycle visits no level more than `most_visits` times. Small levels cost a GPU only their
  // launches, and so as much as large ones.
  LevelPlan(const Grid& grid, const Vector3& mean_exchanges, double most_visits = HUGE_VAL)
      : place_(grid.place),
        strengths_(mean_exchanges),
        affordable_nodes_(static_cast<double>(grid.domain().size())),
        affordable_visits_(most_visits) {
    for (int axis = 0; axis < 3; ++axis) {
      for (std::int64_t k = 0; k < grid.ranks[axis]; ++k) {
        shares_[axis].push_back(
            static_cast<int>(grid.first_cell_of(axis, k + 1) - grid.first_cell_of(axis, k)));
      }
    }
  }

  bool is_directed = false;  // an edge may weigh more from one end than from the other

  std::int64_t rank_count() const {
    return std::ssize(shares_[0]) * std::ssize(shares_[1]) * std::ssize(shares_[2]);
  }

  // The blocks of all ranks, side by side.
  Box all_blocks() const { return {{}, blocks_before(std::nullopt)}; }
  Index3 first_own_block() const { return blocks_before(place_); }

  // From here on every rank has all blocks.
  void gather() {
    const Box all = all_blocks();
    for (int axis = 0; axis < 3; ++axis) shares_[axis] = {static_cast<int>(all.high[axis])};
    place_ = {};
  }

  // Where one axis conducts far better, the blocks grow along it alone.
  Grouping next_grouping() {
    Grouping grouping{{}, {1, 1, 1}};
    const auto urgency = [&](int axis) {
      const int size = grouping.sizes[axis];
      return size < std::ranges::max(shares_[axis]) ? strengths_[axis] / (size * size) : -1;
    };
    for (int doubling = 0; doubling < 3; ++doubling) {
      const int axis = std::ranges::max(std::array{0, 1, 2}, {}, urgency);
      // Two doublings bound the memory. A third is only worth it on the third axis.
      if (urgency(axis) < 0 || (doubling == 2 && grouping.sizes[axis] > 1)) break;
      grouping.sizes[axis] *= 2;
    }
    for (int axis = 0; axis < 3; ++axis) {
      strengths_[axis] /= grouping.sizes[axis];
      grouping.fine_counts[axis] = shares_[axis][place_[axis]];
      for (int& share : shares_[axis]) share = divide_up(share, grouping.sizes[axis]);
    }
    return grouping;
  }

  // Two, as long as the level then does no more work than the cells.
  int cycles_for(double nodes) {
    const int cycles = 2 * nodes <= affordable_nodes_ && 2 <= affordable_visits_ ? 2 : 1;
    affordable_visits_ /= cycles;
    affordable_nodes_ /= cycles;
    return cycles;
  }

 private:
  Index3 blocks_before(const std::optional<Index3>& place) const {
    Index3 sums{};
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<int>& shares = shares_[axis];
      sums[axis] = std::accumulate(shares.begin(),
                                   place ? shares.begin() + (*place)[axis] : shares.end(), 0);
    }
    return sums;
  }

  std::array<std::vector<int>, 3> shares_;  // the blocks of each rank along each axis
  Index3 place_;
  Vector3 strengths_;
  double affordable_nodes_;
  double affordable_visits_;
};

}  // namespace kernos::linear
