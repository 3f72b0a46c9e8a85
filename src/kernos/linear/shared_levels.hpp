// Coarse levels on several ranks. No node spans two ranks, but edges do, by way of ghost nodes.
#pragma once

#include "kernos/linear/level_plan.hpp"

namespace kernos::linear {

// Gives the coarse level a ghost for each parent of a ghost of the finer one, and notes it there.
void add_ghost_nodes(const Exchange& fine_halo, int* parents, Graph& coarse);

// A small level, whole on every rank.
struct GatheredLevel {
  Graph graph;
  Array<int> places;   // in it, of the ranks' nodes, one rank after another
  Array<int> sources;  // and of this rank's nodes and ghosts
};

GatheredLevel gather_level(const Graph& shared, const LevelPlan& plan);

}  // namespace kernos::linear
