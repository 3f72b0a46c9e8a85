// The multigrid's levels below the cells, and the W-cycle over them.
#pragma once

#include "kernos/diffusion/linear/level_plan.hpp"

namespace kernos::diffusion {

class CoarseLevels {
 public:
  CoarseLevels(Graph first, LevelPlan plan);

  const Graph& first() const { return levels_[0].graph; }
  float* right_side() const { return levels_[0].right_side.data(); }

  // Approximately, for right_side().
  const float* solve() const {
    solve(0);
    return levels_[0].solution.data();
  }

  struct Level {
    Graph graph;
    Transfer transfer;
    int first_black = 0;
    Array<float> inverse_diagonal, right_side, solution, spare;
  };

 private:
  void solve(std::size_t depth) const;

  std::vector<Level> levels_;
  Array<double> last_inverse_;
};

}  // namespace kernos::diffusion
