#include "kernos/cases/lbm/motion_checks.hpp"

#include <fmt/format.h>

#include "kernos/cases/lbm/motion_keys.hpp"
#include "kernos/cases/scene/geometry_checks.hpp"
#include "kernos/lbm/moving/pose.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

// Over the speed of its surface, how fast a body that stays in place would pump through it.
double pumping_share(const Settings& settings, const Obstacles& obstacles, std::size_t k) {
  const Body& body = settings.bodies[k];
  std::vector<bool> is_wanted(settings.bodies.size());
  is_wanted[k] = true;
  std::array<double, 2> sums{};
  for (const WallPoint& point : find_wall_points(settings, obstacles, is_wanted)) {
    const Vector3 velocity = cross(body.angular_velocity, minus(point.at, body.pivot));
    sums[0] += point.share() * std::abs(dot(velocity, point.normal));
    sums[1] += point.share() * norm(velocity);
  }
  ranks::sum(sums);
  return sums[1] > 0 ? sums[0] / sums[1] : 0;
}

void check_part(const deck::Deck& deck, const Problem& problem, const Part& part,
                const geometry::Shape& shape, cases::Plan& plan) {
  const Grid& grid = problem.grid;
  const std::string& name = problem.bodies.names[part.body];
  const geometry::Block bounds = extent_of(shape, grid);
  const auto refuse = [&](const char* fault) {
    deck.refuse(entry_of(part.body),
                fmt::format("('{}') {}: {}", name, fault,
                            cases::placement_advice(bounds, grid, shape.mesh() != nullptr)));
  };
  if (part.first_chunk == part.end_chunk) refuse("is too small for the grid to see");
  if (part.is_free() && part.volume < 1)
    refuse("has under a cell's volume, and so no mass to be free with");
  const Motion& motion = problem.settings.bodies[part.body].motion.value();
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double shift = motion.translate[axis]({}, 0);
    if (!grid.periodic[axis] && (bounds.high[axis] + shift <= grid.face_position(2 * axis) ||
                                 bounds.low[axis] + shift >= grid.face_position(2 * axis + 1)))
      refuse("lies outside the domain");
  }
  const std::string warning =
      fmt::format("{} ('{}') is under 6 cells across, so the force on it is rough; refine the grid",
                  deck.quote(entry_of(part.body)), name);
  if (part.reach < 3 - 1e-6 && std::ranges::count(plan.warnings, warning) == 0)
    plan.warnings.push_back(warning);
}

// The first of some times at which more or less of a body's surface is in the fluid than at the
// start. A shaft may turn in a wall, but no body can push into one.
std::optional<double> time_of_collision(const Settings& settings, const Obstacles& obstacles,
                                        const Part& part, double end) {
  constexpr int times_tried = 211;
  const Grid& grid = settings.grid;
  const MovingParts& moving = *obstacles.moving;
  const Motion& motion = settings.bodies[part.body].motion.value();
  const int first = moving.chunks[part.first_chunk].begin;
  const int count = moving.chunks[part.end_chunk - 1].end - first - part.inner_markers;
  std::vector<double> in_fluid(times_tried + 1);
  for (int n = 0; n <= times_tried; ++n) {
    const Pose pose = placed_by(part, grid.spacing[0], [&](int k) {
      return (k < 3 ? motion.translate : motion.rotate)[k % 3]({}, end * n / times_tried);
    });
    const int stride = count / 3000 + 1;
    for (int k = first; k < first + count; k += stride) {
      const Vector3 at = plus(pose.centre, pose.turned(moving.markers[k].arm));
      const Index3 cell =
          grid.wrapped({std::llround(at[0]), std::llround(at[1]), std::llround(at[2])});
      if (grid.owned.contains(cell) && obstacles.labels(cell) == 0) in_fluid[n] += stride;
    }
  }
  ranks::sum(in_fluid);
  for (int n = 1; n <= times_tried; ++n) {
    if (std::abs(in_fluid[n] - in_fluid[0]) > 0.08 * count) return end * n / times_tried;
  }
  return std::nullopt;
}

}  // namespace

void check_motions(const deck::Deck& deck, const Problem& problem, const Obstacles& obstacles,
                   cases::Plan& plan) {
  const Settings& settings = problem.settings;
  for (std::size_t k = 0; k < settings.bodies.size(); ++k) {
    const Body& body = settings.bodies[k];
    if (body.motion || body.angular_velocity == Vector3{} ||
        pumping_share(settings, obstacles, k) < 0.15)
      continue;
    plan.warnings.push_back(fmt::format(
        "{} only slides the surface of '{}', which is not round about that axis and so pumps fluid "
        "through itself; to turn the body, give motion.rotate instead",
        deck.quote(entry_of(k) + ".angular_velocity"), problem.bodies.names[k]));
  }
  if (!obstacles.moving) return;
  for (const Opening& opening : settings.openings) {
    if (opening.body >= 0 && settings.bodies[opening.body].motion)
      deck.refuse(entry_of(opening.body), "moves, and so can have no opening");
  }
  const MovingParts& moving = *obstacles.moving;
  for (std::size_t k = 0; k < moving.parts.size(); ++k) {
    const Part& part = moving.parts[k];
    check_part(deck, problem, part, moving.shapes[k], plan);
    if (part.is_free()) continue;
    const auto time =
        time_of_collision(settings, obstacles, part, static_cast<double>(plan.steps) * plan.dt);
    if (!time) continue;
    plan.warnings.push_back(fmt::format(
        "{} takes '{}' through a face or a body at rest by t = {:.4g}, where the fluid cannot "
        "follow; "
        "give it room, make the faces periodic, or end sooner",
        deck.quote(entry_of(part.body) + ".motion"), problem.bodies.names[part.body], *time));
  }
  for (int k = 0; k < std::ssize(settings.bodies); ++k) {
    const std::optional<Motion>& motion = settings.bodies[k].motion;
    if (!motion) continue;
    const auto count = std::ranges::count(moving.parts, k, &Part::body);
    plan.description.push_back(fmt::format(
        "'{}' {}{}, with {} markers", problem.bodies.names[k],
        count > 1 ? fmt::format("is {} balls, and ", count) : "",
        motion->density ? fmt::format("moves freely at {:.4g} times the fluid's density",
                                      *motion->density / settings.density)
                        : "follows its motion",
        moving.surface_markers(k)));
  }
}

}  // namespace kernos::lbm
