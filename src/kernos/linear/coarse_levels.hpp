// The multigrid's levels below the cells, and the W-cycle over them. Once a level is small, every
// rank takes all of it and goes on alone.
#pragma once

#include "kernos/linear/shared_levels.hpp"

namespace kernos::linear {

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
    Array<float> inverse_diagonal, right_side, solution, spare;
  };

 private:
  void solve(std::size_t depth) const;
  void solve_gathered(const Level& level) const;

  std::vector<Level> levels_;
  // The last level is solved by one of these two.
  Array<double> last_inverse_;
  std::unique_ptr<CoarseLevels> gathered_;
  Array<int> gathered_places_, gathered_sources_;
  Array<float> gathered_values_;
};

}  // namespace kernos::linear
