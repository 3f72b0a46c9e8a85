// Builds the next level by aggregation. Within a block, nodes merge only along strong edges: two
// pores that a wall parts, or two good conductors that a poor one parts, stay two nodes. A plain
// 2 x 2 x 2 coarsening would short them, and lose the slow modes that multigrid is there for.
#pragma once

#include "kernos/device/scan.hpp"
#include "kernos/linear/shared_levels.hpp"

namespace kernos::linear {

// The weight from which an edge is strong for a node: half of a typical one on a cubic grid, but
// never so high that the node has none, or so low that a thin throat counts.
KERNOS_INLINE float strong_weight(float strongest, float sum) {
  return std::min(std::max(sum / 12, 0.3F * strongest), 0.9F * strongest);
}

// A node that absorbs this many times what it exchanges needs no coarser level.
inline constexpr float dominant_absorption = 2;

// A constant on each aggregate makes a smooth mode twice as stiff as it is. Weakening the edges
// makes up for most of that. The cycle stays positive definite as long as this is below 2, and a
// weakened level gets two cycles, so that the factors do not compound.
inline constexpr float edge_weakening = 1.6F;

// Scratch for one level. Each block's thread touches the clusters of its own nodes only.
struct Clusters {
  int* owners;       // the block, or Transfer::none; later the parent
  int* links;        // towards the cluster's root
  float* strengths;  // strong_weight(); at a root, the largest in its cluster

  KERNOS_INLINE int root_of(int node) const {
    while (links[node] != node) node = links[node] = links[links[node]];
    return node;
  }

  // Among equals an edge must be strong for both. Otherwise it is enough for the weaker cluster,
  // which then shares the other's strength, and so cannot bridge two strong ones.
  KERNOS_INLINE bool merge(int a, int b, float weight, bool among_equals) const {
    a = root_of(a);
    b = root_of(b);
    const float most = std::max(strengths[a], strengths[b]);
    const float needed = among_equals ? most : std::min(strengths[a], strengths[b]);
    if (a == b || weight < needed) return false;
    links[std::max(a, b)] = std::min(a, b);
    strengths[std::min(a, b)] = most;
    return true;
  }
};

template <class Level>
void start_clusters(const Level& level, const Grouping& grouping, const Clusters& clusters) {
  const Blocks blocks = grouping.coarse();
  for_each_cell(
      "kernos::multigrid::start_clusters", blocks.box(), KOKKOS_LAMBDA(const Index3& block) {
        grouping.visit_members(level, block, [&](const auto& node) {
          float strongest = 0;
          float sum = 0;
          level.visit_edges(node, [&](int /*other*/, float weight) {
            strongest = std::max(strongest, weight);
            sum += weight;
          });
          const bool is_kept = sum > 0 && level.absorption(node) < dominant_absorption * sum;
          clusters.owners[node.offset] = is_kept ? blocks.number(block) : Transfer::none;
          clusters.links[node.offset] = static_cast<int>(node.offset);
          clusters.strengths[node.offset] = strong_weight(strongest, sum);
        });
      });
}

// Returns each block's count of clusters.
template <class Level>
Array<int> grow_clusters(const Level& level, const Grouping& grouping, const Clusters& clusters,
                         bool is_directed = false) {
  const Blocks blocks = grouping.coarse();
  Array<int> counts =
      allocate_zeros<int>("kernos::multigrid::first_nodes", 2 * blocks.per_colour() + 1);
  for_each_cell(
      "kernos::multigrid::grow_clusters", blocks.box(), KOKKOS_LAMBDA(const Index3& block) {
        const int owner = blocks.number(block);
        int count = 0;
        grouping.visit_members(level, block, [&](const auto& node) {
          if (clusters.owners[node.offset] == owner) ++count;
        });
        for (int pass = 0; pass < 2; ++pass) {
          grouping.visit_members(level, block, [&](const auto& node) {
            const auto own = static_cast<int>(node.offset);
            if (count < 2 || clusters.owners[own] != owner) return;
            level.visit_edges(node, [&](int other, float weight) {
              if ((other > own || is_directed) && clusters.owners[other] == owner &&
                  clusters.merge(own, other, weight, pass == 0)) {
                --count;
              }
            });
          });
        }
        counts(owner) = count;
      });
  return counts;
}

// Turns owners into parents.
template <class Level>
void number_clusters(const Level& level, const Grouping& grouping, const Clusters& clusters,
                     const Array<int>& first_nodes) {
  const Blocks blocks = grouping.coarse();
  for_each_cell(
      "kernos::multigrid::number_clusters", blocks.box(), KOKKOS_LAMBDA(const Index3& block) {
        int next = first_nodes(blocks.number(block));
        grouping.visit_members(level, block, [&](const auto& node) {
          int& owner = clusters.owners[node.offset];
          if (owner != Transfer::none && clusters.links[node.offset] == node.offset) owner = next++;
        });
        grouping.visit_members(level, block, [&](const auto& node) {
          clusters.owners[node.offset] =
              clusters.owners[clusters.root_of(static_cast<int>(node.offset))];
        });
      });
}

// Sums a coarse node's edges by neighbour. When it is full it starts anew, which repeats some.
struct EdgeSums {
  static constexpr int room = 24;
  std::array<Edge, room> sums;  // NOLINT(*-member-init): written before read
  int size = 0;
  int flushed = 0;
  Edge* target;  // null while only counting
  float weakening;

  KERNOS_INLINE EdgeSums(Edge* edges, float divisor) : target(edges), weakening(divisor) {}

  KERNOS_INLINE void add(int node, float weight) {
    for (int k = 0; k < size; ++k) {
      if (sums[k].node != node) continue;
      sums[k].weight += weight;
      return;
    }
    if (size == room) flush();
    sums[size++] = {node, weight};
  }

  KERNOS_INLINE void flush() {
    for (int k = 0; k < size && target != nullptr; ++k)
      target[flushed + k] = {sums[k].node, sums[k].weight / weakening};
    flushed += size;
    size = 0;
  }
};

// The Galerkin product. It counts the edges while the graph has none, and then fills them in.
template <class Level>
struct EdgeSummer {
  Level level;
  const int* parents;
  std::int64_t* first_edges;
  float* absorptions;
  Edge* edges;
  float weakening;

  EdgeSummer(const Level& fine, const Transfer& transfer, const Graph& coarse)
      : level(fine),
        parents(transfer.parents.data()),
        first_edges(coarse.first_edges.data()),
        absorptions(coarse.absorptions.data()),
        edges(coarse.edges.data()),
        weakening(coarse.weakening) {}

  // visit_near(visit) offers the coarse node's children, perhaps among others.
  template <class VisitNear>
  KERNOS_INLINE void operator()(int own, const VisitNear& visit_near) const {
    EdgeSums sums(edges == nullptr ? nullptr : edges + first_edges[own], weakening);
    float absorption = 0;
    visit_near([&](const auto& node) {
      if (parents[node.offset] != own) return;
      absorption += level.absorption(node);
      level.visit_edges(node, [&](int other, float weight) {
        const int parent = parents[other];
        if (parent == Transfer::none) {
          absorption += weight;
        } else if (parent != own) {
          sums.add(parent, weight);
        }
      });
    });
    sums.flush();
    absorptions[own] = absorption;
    if (edges == nullptr) first_edges[own] = sums.flushed;
  }
};

template <class Level>
void sum_edges(const Level& level, const Transfer& transfer, const Graph& coarse) {
  const Grouping grouping = transfer.grouping;
  const GraphView graph = coarse.view();
  const EdgeSummer<Level> summer(level, transfer, coarse);
  for_each_cell(
      "kernos::multigrid::sum_edges", graph.blocks.box(), KOKKOS_LAMBDA(const Index3& block) {
        const int number = graph.blocks.number(block);
        for (int own = graph.first_nodes[number]; own < graph.first_nodes[number + 1]; ++own)
          summer(own,
                 [&](const auto& visit) { grouping.visit_members(summer.level, block, visit); });
      });
}

// A graph does that node by node, once it has listed the children of each.
void list_children(const GraphView& level, Transfer& transfer, const Graph& coarse);
void sum_edges(const GraphView& level, const Transfer& transfer, const Graph& coarse);

// What a flow carries is as stiff on the aggregates as on the cells. So only the weight that an
// edge has from both ends is weakened.
void weaken_mutual_parts(Graph& graph);

// Fills in the transfer, for nodes and ghosts numbered below `size`.
template <class Level>
Graph coarsen(const Level& level, std::int64_t size, const Exchange& halo, LevelPlan& plan,
              Transfer& transfer) {
  transfer.grouping = plan.next_grouping();
  Graph coarse;
  coarse.blocks = transfer.grouping.coarse();
  transfer.parents = allocate<int>("kernos::multigrid::parents", size);
  if (!halo.routes().empty()) fill(transfer.parents, +Transfer::none);
  {
    const Array<int> links = allocate<int>("kernos::multigrid::links", size);
    const Array<float> strengths = allocate<float>("kernos::multigrid::strengths", size);
    const Clusters clusters{transfer.parents.data(), links.data(), strengths.data()};
    start_clusters(level, transfer.grouping, clusters);
    coarse.first_nodes = grow_clusters(level, transfer.grouping, clusters, plan.is_directed);
    coarse.node_count = exclusive_scan(coarse.first_nodes);
    number_clusters(level, transfer.grouping, clusters, coarse.first_nodes);
    wait_for_device();
  }
  copy_to_host(Array<int>(coarse.first_nodes.data() + coarse.blocks.per_colour(), 1), 1,
               &coarse.first_black);
  add_ghost_nodes(halo, transfer.parents.data(), coarse);
  coarse.all_nodes = coarse.node_count;
  if (plan.rank_count() > 1) coarse.all_nodes = ranks::sum_of(coarse.all_nodes);
  coarse.cycles = plan.cycles_for(coarse.all_nodes);
  if (coarse.cycles == 2 && !plan.is_directed) coarse.weakening = edge_weakening;
  coarse.first_edges =
      allocate_zeros<std::int64_t>("kernos::multigrid::first_edges", coarse.node_count + 1);
  coarse.absorptions = allocate<float>("kernos::multigrid::absorptions", coarse.node_count);
  if constexpr (std::is_same_v<Level, GraphView>) list_children(level, transfer, coarse);
  sum_edges(level, transfer, coarse);
  if (const std::int64_t edge_count = exclusive_scan(coarse.first_edges); edge_count > 0) {
    coarse.edges = allocate<Edge>("kernos::multigrid::edges", edge_count);
    sum_edges(level, transfer, coarse);
    if (coarse.cycles == 2 && plan.is_directed) weaken_mutual_parts(coarse);
  }
  return coarse;
}

// Sums residual_of(node) into each cell's parent.
template <class Level, class ResidualOf>
void restrict_to(const Graph& coarse, float* target, const Level& level, const Transfer& transfer,
                 const ResidualOf& residual_of) {
  static const std::string label = "kernos::multigrid::restrict";
  const Grouping grouping = transfer.grouping;
  const int* const parents = transfer.parents.data();
  const GraphView graph = coarse.view();
  for_each_cell(
      label, graph.blocks.box(), KOKKOS_LAMBDA(const Index3& block) {
        const int number = graph.blocks.number(block);
        const int first = graph.first_nodes[number];
        const int end = graph.first_nodes[number + 1];
        if (first == end) return;
        // Most blocks have one node, whose sum stays in a register.
        float first_sum = 0;
        for (int node = first + 1; node < end; ++node) target[node] = 0;
        grouping.visit_members(level, block, [&](const auto& node) {
          const int parent = parents[node.offset];
          if (parent == Transfer::none) return;
          const float residual = residual_of(node);
          if (parent == first) {
            first_sum += residual;
          } else {
            target[parent] += residual;
          }
        });
        target[first] = first_sum;
      });
}

}  // namespace kernos::linear
