#include "kernos/linear/shared_levels.hpp"

#include "kernos/device/transfer.hpp"

namespace kernos::linear {
namespace {

// Fills the route with the parents that the peer will need. Returns for each fine node its
// parent's place in the route, doubled, and with 1 added if that is black.
std::vector<int> offer_parents(std::vector<int> parents, int first_black, Route& route) {
  std::vector<std::int64_t>& offered = route.owned;
  std::ranges::remove_copy(parents, std::back_inserter(offered), +Transfer::none);
  std::ranges::sort(offered);
  offered.erase(std::unique(offered.begin(), offered.end()), offered.end());
  for (int& parent : parents) {
    if (parent == Transfer::none) continue;
    const auto place = std::ranges::lower_bound(offered, parent) - offered.begin();
    parent = 2 * static_cast<int>(place) + (parent >= first_black ? 1 : 0);
  }
  return parents;
}

// A node as it travels. Its edges name nodes by their order over all ranks.
struct Record {
  int block;
  int edge_count;
  float absorption;
};

std::vector<Record> records_of(const Graph& shared, const Blocks& all, const Index3& first_block) {
  const std::vector<int> first_nodes = to_host(shared.first_nodes);
  const std::vector<std::int64_t> first_edges = to_host(shared.first_edges);
  const std::vector<float> absorptions = to_host(shared.absorptions);
  std::vector<Record> records(shared.node_count);
  visit_cells(shared.blocks.box(), [&](const Index3& block) {
    const int number = shared.blocks.number(block);
    for (int node = first_nodes[number]; node < first_nodes[number + 1]; ++node) {
      records[node] = {all.number(shifted(block, first_block)),
                       static_cast<int>(first_edges[node + 1] - first_edges[node]),
                       absorptions[node]};
    }
  });
  return records;
}

// Of this rank's nodes and ghosts.
std::vector<int> order_over_ranks(const Graph& shared) {
  const std::vector<int> counts = ranks::gathered(std::vector{shared.node_count});
  std::vector<int> order(shared.stored_count);
  std::iota(order.begin(), order.end(),
            std::accumulate(counts.begin(), counts.begin() + ranks::index(), 0));
  const Array<int> on_device = to_device("kernos::multigrid::order", order);
  shared.halo.fill_ghosts(on_device.data());
  return to_host(on_device);
}

}  // namespace

void add_ghost_nodes(const Exchange& fine_halo, int* parents, Graph& coarse) {
  coarse.stored_count = coarse.end_black = coarse.node_count;
  const std::vector<Route>& fine_routes = fine_halo.routes();
  std::vector<Route> routes;
  std::vector<std::vector<int>> offered;
  std::vector<std::vector<int>> taken;
  for (const Route& fine : fine_routes) {
    Route& route = routes.emplace_back(Route{static_cast<const Peer&>(fine)});
    offered.push_back(offer_parents(gather_list(parents, fine.owned), coarse.first_black, route));
    taken.emplace_back(fine.ghosts.size());
  }
  trade(fine_routes, offered, taken);

  // The black ghosts come first, so that they follow the rank's own black nodes.
  for (const int colour : {1, 0}) {
    for (std::size_t k = 0; k < routes.size(); ++k) {
      std::vector<std::int64_t>& ghosts = routes[k].ghosts;
      for (const int code : taken[k]) {
        if (code == Transfer::none || code % 2 != colour) continue;
        if (code / 2 >= std::ssize(ghosts)) ghosts.resize(code / 2 + 1, Transfer::none);
        if (ghosts[code / 2] == Transfer::none) ghosts[code / 2] = coarse.stored_count++;
      }
    }
    if (colour == 1) coarse.end_black = coarse.stored_count;
  }
  for (std::size_t k = 0; k < routes.size(); ++k) {
    for (int& code : taken[k]) {
      if (code != Transfer::none) code = static_cast<int>(routes[k].ghosts[code / 2]);
    }
    scatter_list(parents, fine_routes[k].ghosts, taken[k]);
  }
  coarse.halo = {std::move(routes), sizeof(float)};
}

GatheredLevel gather_level(const Graph& shared, const LevelPlan& plan) {
  Graph whole;
  whole.blocks = {extents_of(plan.all_blocks())};
  whole.cycles = shared.cycles;
  std::vector<int> order = order_over_ranks(shared);
  std::vector<Edge> own_edges = to_host(shared.edges);
  for (Edge& edge : own_edges) edge.node = order[edge.node];
  const std::vector<Edge> all_edges = ranks::gathered(std::move(own_edges));
  const std::vector<Record> records =
      ranks::gathered(records_of(shared, whole.blocks, plan.first_own_block()));

  std::vector<int> first_nodes(2 * whole.blocks.per_colour() + 1);
  for (const Record& record : records) ++first_nodes[record.block];
  std::exclusive_scan(first_nodes.begin(), first_nodes.end(), first_nodes.begin(), 0);
  std::vector<int> next_nodes = first_nodes;
  std::vector<int> places;
  std::vector<std::int64_t> first_edges(records.size() + 1);
  std::vector<float> absorptions(records.size());
  for (const Record& record : records) {
    const int place = places.emplace_back(next_nodes[record.block]++);
    first_edges[place + 1] = record.edge_count;
    absorptions[place] = record.absorption;
  }
  std::partial_sum(first_edges.begin(), first_edges.end(), first_edges.begin());
  std::vector<Edge> edges(all_edges.size());
  auto edge = all_edges.begin();
  for (const int place : places) {
    for (std::int64_t k = first_edges[place]; k < first_edges[place + 1]; ++k, ++edge)
      edges[k] = {places[edge->node], edge->weight};
  }
  for (int& node : order) node = places[node];

  whole.node_count = whole.stored_count = whole.end_black = first_nodes.back();
  whole.all_nodes = whole.node_count;
  whole.first_black = first_nodes[whole.blocks.per_colour()];
  whole.first_nodes = to_device("kernos::multigrid::first_nodes", first_nodes);
  whole.first_edges = to_device("kernos::multigrid::first_edges", first_edges);
  whole.edges = to_device("kernos::multigrid::edges", edges);
  whole.absorptions = to_device("kernos::multigrid::absorptions", absorptions);
  return {std::move(whole), to_device("kernos::multigrid::places", places),
          to_device("kernos::multigrid::sources", order)};
}

}  // namespace kernos::linear
