#include "kernos/lbm/links.hpp"

namespace kernos::lbm {

Links find_links(const Settings& settings, const geometry::Labels& labels) {
  const Grid& grid = settings.grid;
  const Layout layout(grid, bytes_of(settings.precision));
  const std::span<const Direction> directions = directions_of(settings.lattice);
  const auto offset_of = [&](const Index3& cell) {
    return static_cast<std::uint32_t>(layout.offset_of(cell));
  };
  const auto step_back = [&](Index3 cell, const Direction& c) {
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] -= c[axis];
      if (!grid.periodic[axis] || grid.has_ghosts(2 * axis)) continue;
      if (cell[axis] < 0) cell[axis] += grid.cells[axis];
      if (cell[axis] == grid.cells[axis]) cell[axis] = 0;
    }
    return cell;
  };

  std::vector<std::vector<Link>> groups(labels.body_count() * directions.size());
  visit_cells(groups.empty() ? Box{} : labels.box(), [&](const Index3& solid) {
    const int label = labels(solid);
    if (label == 0) return;
    for (std::size_t i = 1; i < directions.size(); ++i) {
      const Direction& c = directions[i];
      const Index3 fluid = step_back(solid, c);
      if (!grid.owned.contains(fluid) || labels(fluid) != 0) continue;
      groups[(label - 1) * directions.size() + i].push_back(
          {offset_of(fluid),
           offset_of(solid),
           static_cast<std::uint8_t>(i),
           {static_cast<std::int8_t>(c[0]), static_cast<std::int8_t>(c[1]),
            static_cast<std::int8_t>(c[2])}});
    }
  });

  Links links;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    if (group % directions.size() == 0) links.body_start.push_back(std::ssize(links.list));
    links.list.insert(links.list.end(), groups[group].begin(), groups[group].end());
    groups[group] = {};
  }
  links.body_start.push_back(std::ssize(links.list));
  return links;
}

}  // namespace kernos::lbm
