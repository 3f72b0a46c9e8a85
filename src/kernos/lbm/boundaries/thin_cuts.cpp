#include "kernos/lbm/boundaries/cuts.hpp"

namespace kernos::lbm {
namespace {

// `shift` takes the owned cells to an image of theirs across periodic faces.
void add_thin_cuts(const Settings& settings, const geometry::Labels& labels, int body,
                   const Index3& shift, std::vector<Cut>& cuts) {
  const Grid& grid = settings.grid;
  const geometry::Mesh& mesh = *settings.bodies[body].shape.mesh();
  const std::span<const Direction> directions = directions_of(settings.lattice);
  const auto is_open = [&](const Index3& image, int i) {
    const Direction& c = directions[i];
    const Index3 cell = shifted(image, negated(shift));
    if (labels(cell) != 0) return false;
    const Index3 other = neighbour_of(grid, cell, c);
    return labels.box().contains(other) && labels(other) == 0 &&
           (cell == image || grid.domain().contains(shifted(image, {c[0], c[1], c[2]})));
  };
  // Pipes that overlap make one space for the fluid.
  const auto is_wall = [&](std::uint32_t triangle, const Vector3& point) {
    return !settings.bodies[body].shape.is_inverted || !mesh.is_buried(triangle, point);
  };
  const Box around{{-1, -1, -1}, shifted(grid.cells, {1, 1, 1})};
  for (const auto& [image, direction, hit] : geometry::find_thin_walls(
           mesh.in_units(), overlap(shifted(grid.owned, shift), around), directions, is_open,
           is_wall, mesh.is_closed() && mesh.filling() == geometry::Filling::solid))
    cuts.push_back({shifted(image, negated(shift)), direction, body, mesh.wall_of(hit)});
}

}  // namespace

void keep_nearest(std::vector<Cut>& cuts) {
  std::ranges::stable_sort(cuts, {},
                           [](const Cut& cut) { return std::pair(cut.link(), cut.wall.fraction); });
  const auto share_link = [](const Cut& a, const Cut& b) { return a.link() == b.link(); };
  cuts.erase(std::unique(cuts.begin(), cuts.end(), share_link), cuts.end());
}

std::vector<Cut> find_thin_cuts(const Settings& settings, const geometry::Labels& labels) {
  const Grid& grid = settings.grid;
  // A link across a periodic face meets what lies at either of its ends.
  Box images;
  for (int axis = 0; axis < 3; ++axis) {
    images.low[axis] = grid.periodic[axis] ? -1 : 0;
    images.high[axis] = 1 - images.low[axis];
  }
  std::vector<Cut> cuts;
  for (int body = 0; body < std::ssize(settings.bodies); ++body) {
    const geometry::Mesh* const mesh = settings.bodies[body].shape.mesh();
    if (mesh == nullptr || settings.bodies[body].shape.moves ||
        (!settings.has_thin_walls && mesh->filling() == geometry::Filling::solid))
      continue;
    visit_cells(images, [&](Index3 shift) {
      for (int axis = 0; axis < 3; ++axis) shift[axis] *= grid.cells[axis];
      add_thin_cuts(settings, labels, body, shift, cuts);
    });
  }
  keep_nearest(cuts);
  return cuts;
}

}  // namespace kernos::lbm
