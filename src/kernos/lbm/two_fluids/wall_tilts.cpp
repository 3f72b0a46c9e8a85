#include "kernos/lbm/two_fluids/wall_tilts.hpp"

#include "kernos/ranks/host_threads.hpp"

namespace kernos::two_fluids {
namespace {

WallTilt tilt_of(const lbm::Settings& settings, const Layout& layout, const geometry::Shape& shape,
                 const lbm::Link& link) {
  const Grid& grid = settings.grid;
  const Vector3 c = as_vector(link.velocity);
  const Vector3 to = grid.centre(grid.wrapped(layout.cell_at(link.solid)));
  const Vector3 normal = geometry::first_wall(shape, grid, minus(to, times(c, grid.spacing[0])), to)
                             .value_or(geometry::Wall{})
                             .normal;
  WallTilt tilt{link.fluid, {}};
  if (norm(normal) == 0) return tilt;
  // What is left of the link without its part along the normal. A slip face mirrors that too.
  const Vector3 along = minus(c, times(normal, dot(c, normal)));
  const lbm::Direction& leaving = directions_of(settings.lattice)[link.direction];
  for (int axis = 0; axis < 3; ++axis) {
    tilt.missing[axis] = static_cast<float>(weight_of(settings.lattice, leaving) * along[axis] *
                                            (leaving[axis] == link.velocity[axis] ? 1 : -1));
  }
  return tilt;
}

}  // namespace

std::vector<WallTilt> find_wall_tilts(const lbm::Settings& settings, const lbm::Links& links) {
  const Layout layout(settings.grid, bytes_of(settings.precision));
  std::vector<WallTilt> tilts;
  for (std::size_t body = 0; body < settings.bodies.size(); ++body) {
    const geometry::Shape& shape = settings.bodies[body].shape;
    if (shape.is_image()) continue;
    for (const std::vector<std::int64_t>* starts : {&links.body_start, &links.thin_start}) {
      const std::int64_t first = (*starts)[body], count = (*starts)[body + 1] - first;
      const std::int64_t before = std::ssize(tilts);
      tilts.resize(before + count);
      constexpr std::int64_t share = 4096;
      in_parallel(divide_up(count, share), [&](std::int64_t part) {
        for (std::int64_t k = part * share; k < std::min(count, (part + 1) * share); ++k)
          tilts[before + k] = tilt_of(settings, layout, shape, links.list[first + k]);
      });
    }
  }
  std::ranges::stable_sort(tilts, {}, &WallTilt::fluid);
  std::vector<WallTilt> sums;
  for (const WallTilt& tilt : tilts) {
    if (sums.empty() || sums.back().fluid != tilt.fluid) sums.push_back({tilt.fluid, {}});
    for (int axis = 0; axis < 3; ++axis) sums.back().missing[axis] += tilt.missing[axis];
  }
  return sums;
}

}  // namespace kernos::two_fluids
