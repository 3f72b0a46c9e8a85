#include "kernos/lbm/storage/routes.hpp"

#include "kernos/lbm/storage/strides.hpp"

namespace kernos::lbm {
namespace {

// The cells of a layer that direction c reaches from straight across `side`.
Box reached_in(Box layer, const Index3& side, const Direction& c, const Grid& grid) {
  for (int axis = 0; axis < 3; ++axis) {
    if (side[axis] != 0) {
      if (c[axis] != side[axis]) return {};
    } else if (!grid.periodic[axis] || grid.ranks[axis] > 1) {
      (c[axis] > 0 ? layer.low : layer.high)[axis] += c[axis];
    }
  }
  return layer;
}

}  // namespace

std::vector<Route> population_routes(const Settings& settings) {
  const Layout layout(settings.grid, bytes_of(settings.precision));
  const std::int64_t stride = array_stride(layout.size, bytes_of(settings.precision));
  return population_routes(settings, [&](int array, const Index3& cell, const Index3& /*source*/) {
    return array * stride + layout.offset_of(cell);
  });
}

std::vector<Route> population_routes(const Settings& settings, const EntryOf& entry_of) {
  const Grid& grid = settings.grid;
  const Box stored = grid.with_ghosts();
  const auto add = [&](std::vector<std::int64_t>& entries, const Box& layer, const Index3& side) {
    int array = 0;
    for (const Direction& c : directions_of(settings.lattice)) {
      visit_cells(reached_in(layer, side, c, grid), [&](const Index3& cell) {
        Index3 source = shifted(cell, {-c[0], -c[1], -c[2]});
        for (int axis = 0; axis < 3; ++axis) {
          if (source[axis] < stored.low[axis] || source[axis] >= stored.high[axis])
            source[axis] = grid.wrapped(source)[axis];
        }
        if (const auto entry = entry_of(array, cell, source)) entries.push_back(*entry);
      });
      ++array;
    }
  };
  std::vector<Route> routes;
  for (const Neighbour& neighbour : neighbours_of(grid)) {
    Route route{neighbour};
    add(route.owned, neighbour.owned, negated(neighbour.side));
    add(route.ghosts, neighbour.ghosts, neighbour.side);
    if (!route.owned.empty()) routes.push_back(std::move(route));
  }
  return routes;
}

std::int64_t crossing_populations(const Settings& settings) {
  std::int64_t count = 0;
  for (const Neighbour& neighbour : neighbours_of(settings.grid)) {
    for (const Direction& c : directions_of(settings.lattice))
      count += reached_in(neighbour.ghosts, neighbour.side, c, settings.grid).size();
  }
  return count;
}

std::vector<Route> incoming_routes(const Grid& grid, int axis, int links_per_cell) {
  const Layout layout = face_layout(grid, axis);
  std::vector<Route> routes;
  for (Neighbour neighbour : neighbours_of(grid)) {
    if (neighbour.side[axis] != 0) continue;
    neighbour.owned.low[axis] = 0;
    neighbour.owned.high[axis] = 1;
    Route& route = routes.emplace_back(Route{neighbour});
    visit_cells(neighbour.owned, [&](const Index3& cell) {
      for (int link = 0; link < links_per_cell; ++link) {
        route.owned.push_back(links_per_cell * layout.offset_of(cell) + link);
        route.ghosts.push_back(links_per_cell * layout.offset_of(shifted(cell, neighbour.side)) +
                               link);
      }
    });
  }
  return routes;
}

}  // namespace kernos::lbm
