#include "kernos/linear/coarsen.hpp"

namespace kernos::linear {
namespace {

// Also lists each child at its parent's count so far, if there is a list.
void count_children(const GraphView& level, const Transfer& transfer, int* counts, int* children) {
  const Grouping grouping = transfer.grouping;
  const int* const parents = transfer.parents.data();
  for_each_cell(
      "kernos::multigrid::list_children", grouping.coarse().box(),
      KOKKOS_LAMBDA(const Index3& block) {
        grouping.visit_members(level, block, [&](const GraphView::Node& node) {
          if (parents[node.offset] == Transfer::none) return;
          const int place = counts[parents[node.offset]]++;
          if (children != nullptr) children[place] = node.offset;
        });
      });
}

}  // namespace

void list_children(const GraphView& level, Transfer& transfer, const Graph& coarse) {
  // One place ahead, so that filling the list leaves each count at the start of the next node's.
  transfer.first_children =
      allocate_zeros<int>("kernos::multigrid::first_children", coarse.node_count + 1);
  const Array<int> next(transfer.first_children.data() + 1, coarse.node_count);
  count_children(level, transfer, next.data(), nullptr);
  transfer.children = allocate<int>("kernos::multigrid::children", exclusive_scan(next));
  count_children(level, transfer, next.data(), transfer.children.data());
}

void sum_edges(const GraphView& level, const Transfer& transfer, const Graph& coarse) {
  const EdgeSummer<GraphView> summer(level, transfer, coarse);
  const Children children = transfer.family();
  for_each_index(
      "kernos::multigrid::sum_edges", coarse.node_count, KOKKOS_LAMBDA(std::int64_t node) {
        const auto own = static_cast<int>(node);
        summer(own, [&](const auto& visit) { children.visit(own, visit); });
      });
}

void weaken_mutual_parts(Graph& graph) {
  const GraphView view = graph.view();
  const int count = graph.node_count;
  const Array<Edge> weakened = allocate<Edge>("kernos::multigrid::edges", std::ssize(graph.edges));
  for_each_index(
      "kernos::multigrid::weaken_edges", count, KOKKOS_LAMBDA(std::int64_t node) {
        for (std::int64_t k = view.first_edges[node]; k < view.first_edges[node + 1]; ++k) {
          const Edge edge = view.edges[k];
          float back = 0;
          // A ghost's edges are not known here.
          if (edge.node < count)
            view.visit_edges({edge.node},
                             [&](int other, float weight) { back += other == node ? weight : 0; });
          weakened(k) = {edge.node,
                         edge.weight - (1 - 1 / edge_weakening) * std::min(edge.weight, back)};
        }
      });
  wait_for_device();
  graph.edges = weakened;
}

}  // namespace kernos::linear
