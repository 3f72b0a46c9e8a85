#include "kernos/lbm/surfaces/wall_points.hpp"

#include <unordered_set>

#include "kernos/lbm/boundaries/cuts.hpp"
#include "kernos/ranks/host_threads.hpp"

namespace kernos::lbm {
namespace {

// For voxels and the lids of holes: away from the solid cells around.
Vector3 normal_from_labels(const Grid& grid, const geometry::Labels& labels, const Index3& cell) {
  Vector3 sum{};
  for (const Direction& c : D3Q27::directions) {
    const Index3 other = neighbour_of(grid, cell, c);
    // Beyond a face of the domain the wall is taken to go straight on.
    const Index3 stored = labels.box().contains(other) ? other : grid.cell_of(grid.centre(other));
    if (labels.box().contains(stored) && labels(stored) != 0)
      sum = minus(sum, times(as_vector(c), weight_of(LatticeKind::d3q27, c)));
  }
  return norm(sum) > 1e-9 ? normalised(sum) : Vector3{};
}

void place_on_wall(WallPoint& point, const Settings& settings, const geometry::Labels& labels) {
  const Grid& grid = settings.grid;
  Vector3 way{};
  way[axis_of(point.face)] = is_high(point.face) ? 1 : -1;
  const Vector3 from = grid.centre(point.cell);
  const Vector3 to = plus(from, times(way, grid.spacing[0]));
  const geometry::Wall wall =
      geometry::first_wall(settings.bodies[point.body].shape, grid, from, to)
          .value_or(geometry::Wall{point.fraction});
  point.at = between(from, to, wall.fraction);
  const bool is_back = dot(wall.normal, way) > 0;
  if (point.side != 0 && is_back) point.side = 2;
  point.normal = times(wall.normal, is_back ? -1 : 1);
  if (norm(point.normal) == 0) point.normal = normal_from_labels(grid, labels, point.cell);
  if (dot(point.normal, way) > 0 || norm(point.normal) == 0) point.normal = times(way, -1);
}

}  // namespace

void visit_axis_links(const Links& links, int body, const std::function<void(const Link&)>& visit) {
  for (const auto* starts : {&links.body_start, &links.thin_start}) {
    for (std::int64_t k = (*starts)[body]; k < (*starts)[body + 1]; ++k) {
      if (std::ranges::count(links.list[k].velocity, 0) == 2) visit(links.list[k]);
    }
  }
}

std::vector<WallPoint> find_wall_points(const Settings& settings, const Obstacles& obstacles,
                                        const std::vector<bool>& is_wanted) {
  const Grid& grid = settings.grid;
  const geometry::Labels& labels = obstacles.labels;
  const Links& links = obstacles.links;
  const Layout layout(grid, bytes_of(settings.precision));
  const auto key_of = [](const Link& link, int direction) {
    return 32 * std::int64_t{link.fluid} + direction;
  };
  std::unordered_set<std::int64_t> cut;
  for (const Link& link : std::span(links.list).subspan(links.thin_start[0]))
    cut.insert(key_of(link, link.direction));

  std::vector<WallPoint> points;
  const auto add = [&](const Link& link, int body) {
    const Direction c{link.velocity[0], link.velocity[1], link.velocity[2]};
    const Index3 cell = layout.cell_at(link.fluid);
    const Index3 behind = neighbour_of(grid, cell, c, -1);
    const bool has_behind = labels.box().contains(behind) && labels(behind) == 0 &&
                            !cut.contains(key_of(link, opposite(link.direction)));
    points.push_back({cell,
                      has_behind ? grid.wrapped(behind) : cell,
                      static_cast<double>(link.fraction),
                      {},
                      {},
                      std::countr_zero(faces_crossed(c)),
                      body,
                      link.part,
                      link.end == Link::End::fluid ? 1 : 0});
  };
  for (int body = 0; body < std::ssize(is_wanted); ++body) {
    if (is_wanted[body]) visit_axis_links(links, body, [&](const Link& link) { add(link, body); });
  }
  constexpr std::int64_t batch = 1024;
  in_parallel(divide_up(std::ssize(points), batch), [&](std::int64_t number) {
    for (auto k = number * batch; k < std::min((number + 1) * batch, std::ssize(points)); ++k)
      place_on_wall(points[k], settings, labels);
  });
  return points;
}

}  // namespace kernos::lbm
