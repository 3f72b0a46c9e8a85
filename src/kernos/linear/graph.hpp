// A coarse level of the multigrid: nodes joined by conductances. Each node lies in one block of a
// regular grid, and a block has a node for each piece of the medium that hangs together in it.
#pragma once

#include "kernos/device/array.hpp"
#include "kernos/device/exchange.hpp"

namespace kernos::linear {

struct alignas(8) Edge {
  int node;
  float weight;
};

// Numbered with one colour of a chessboard before the other, so each colour's nodes are one range.
struct Blocks {
  std::array<int, 3> counts;

  constexpr Box box() const { return {{}, {counts[0], counts[1], counts[2]}}; }
  constexpr int per_colour() const { return (counts[0] + 1) / 2 * counts[1] * counts[2]; }
  constexpr int number(int x, int y, int z) const {
    return (x + y + z) % 2 * per_colour() + (z * counts[1] + y) * ((counts[0] + 1) / 2) + x / 2;
  }
  constexpr int number(const Index3& block) const {
    return number(static_cast<int>(block[0]), static_cast<int>(block[1]),
                  static_cast<int>(block[2]));
  }
};

// How a level's blocks gather into those of the next.
struct Grouping {
  std::array<int, 3> fine_counts;
  std::array<int, 3> sizes;

  constexpr Blocks coarse() const {
    return {{divide_up(fine_counts[0], sizes[0]), divide_up(fine_counts[1], sizes[1]),
             divide_up(fine_counts[2], sizes[2])}};
  }

  // Calls visit(node) for the nodes of a level that lie in a block of the next.
  template <class Level, class Visit>
  KERNOS_INLINE void visit_members(const Level& level, const Index3& block,
                                   const Visit& visit) const {
    const auto begin = [&](int axis) { return static_cast<int>(block[axis]) * sizes[axis]; };
    const auto end = [&](int axis) {
      return std::min(begin(axis) + sizes[axis], fine_counts[axis]);
    };
    for (int z = begin(2); z < end(2); ++z) {
      for (int y = begin(1); y < end(1); ++y) {
        for (int x = begin(0); x < end(0); ++x) level.visit_nodes(x, y, z, visit);
      }
    }
  }
};

// The finest level offers the same functions for its cells.
struct GraphView {
  struct Node {
    int offset;
  };

  Blocks blocks;
  const int* first_nodes;
  const std::int64_t* first_edges;
  const Edge* edges;
  const float* absorptions;

  template <class Visit>
  KERNOS_INLINE void visit_nodes(int x, int y, int z, const Visit& visit) const {
    const int block = blocks.number(x, y, z);
    for (int node = first_nodes[block]; node < first_nodes[block + 1]; ++node) visit(Node{node});
  }

  // Calls visit(other, weight). A neighbour may come more than once.
  template <class Visit>
  KERNOS_INLINE void visit_edges(const Node& node, const Visit& visit) const {
    const std::int64_t end = first_edges[node.offset + 1];
    for (std::int64_t k = first_edges[node.offset]; k < end; ++k) {
      const Edge edge = edges[k];
      visit(edge.node, edge.weight);
    }
  }

  KERNOS_INLINE float absorption(const Node& node) const { return absorptions[node.offset]; }
};

struct Graph {
  Blocks blocks{};
  // In order: the red nodes, the black ones, the black ghosts and the red ghosts.
  int first_black = 0;
  int node_count = 0;
  int end_black = 0;
  int stored_count = 0;
  double all_nodes = 0;  // on all ranks
  Exchange halo;
  float weakening = 1;     // of its edges
  int cycles = 1;          // for each visit from the finer level
  Array<int> first_nodes;  // by block, and one past the end
  Array<std::int64_t> first_edges;
  Array<Edge> edges;
  Array<float> absorptions;

  GraphView view() const {
    return {blocks, first_nodes.data(), first_edges.data(), edges.data(), absorptions.data()};
  }
};

struct Children {
  const int* first;
  const int* nodes;

  template <class Visit>
  KERNOS_INLINE void visit(int parent, const Visit& visit) const {
    for (int k = first[parent]; k < first[parent + 1]; ++k) visit(GraphView::Node{nodes[k]});
  }
};

// The way from a level to the next.
struct Transfer {
  static constexpr int none = -1;  // for a node that the smoother solves well enough

  Grouping grouping{};
  Array<int> parents;
  // Between two graphs, the reverse. A coarse block may hold thousands of pores, which are too many
  // for one thread.
  Array<int> first_children, children;

  Children family() const { return {first_children.data(), children.data()}; }
};

}  // namespace kernos::linear
