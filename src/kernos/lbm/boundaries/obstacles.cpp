#include "kernos/lbm/moving/pose.hpp"

namespace kernos::lbm {

namespace {

// Only a body that turns about one fixed axis is sure to stay in a part of the domain.
Box swept_by(const Part& part, const MovingParts& moving, const Settings& settings) {
  const Grid& grid = settings.grid;
  const Motion& motion = settings.bodies[part.body].motion.value();
  if (part.is_free() || !motion.rotate[0].is_zero() || !motion.rotate[1].is_zero() ||
      std::ranges::any_of(motion.translate, &Formula::varies_in_time) ||
      part.first_chunk == part.end_chunk)
    return grid.domain();
  const Pose unturned = placed_by(part, grid.spacing[0],
                                  [&](int k) { return k < 3 ? motion.translate[k]({}, 0) : 0; });
  const Vector3 pivot = plus(unturned.centre, part.pivot);
  const Vector3& axle = part.axes[2];
  Box cells{grid.cells, {}};
  for (int k = moving.chunks[part.first_chunk].begin; k < moving.chunks[part.end_chunk - 1].end;
       ++k) {
    const Vector3 arm = minus(as_vector(moving.markers[k].arm), part.pivot);
    for (int axis = 0; axis < 3; ++axis) {
      const double middle = pivot[axis] + axle[axis] * dot(arm, axle);
      const double reach =
          norm(cross(arm, axle)) * std::sqrt(std::max(1 - axle[axis] * axle[axis], 0.0));
      cells.low[axis] = std::min<std::int64_t>(cells.low[axis], std::llround(middle - reach) - 2);
      cells.high[axis] = std::max<std::int64_t>(cells.high[axis], std::llround(middle + reach) + 3);
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (!grid.periodic[axis] || (cells.low[axis] >= 0 && cells.high[axis] <= grid.cells[axis]))
      continue;
    cells.low[axis] = 0;
    cells.high[axis] = grid.cells[axis];
  }
  return overlap(cells, grid.domain());
}

}  // namespace

Obstacles::Obstacles(const Settings& settings, LinksFor use)
    : labels(settings.grid, settings.shapes()), links(find_links(settings, labels, use)) {
  if (!settings.has_moving_bodies()) return;
  moving = std::make_shared<const MovingParts>(settings, *this);
  for (const Part& part : moving->parts) {
    const Box cells = swept_by(part, *moving, settings);
    if (std::ranges::count(links.swept, cells) == 0) links.swept.push_back(cells);
  }
}

}  // namespace kernos::lbm
