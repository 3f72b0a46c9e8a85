#include "kernos/cases/lbm/motion_checks.hpp"

#include "kernos/cases/lbm/motion_keys.hpp"
#include "kernos/cases/scene/geometry_checks.hpp"
#include "kernos/cases/scene/grid_text.hpp"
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
    deck.refuse(cases::entry_path(part.body),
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
                  deck.quote(cases::entry_path(part.body)), name);
  if (part.reach < 3 - 1e-6 && std::ranges::count(plan.warnings, warning) == 0)
    plan.warnings.push_back(warning);
}

// The share of a part's surface that lies in this rank's fluid, from a sample.
double wet_share(const Part& part, const Pose& pose, const Grid& grid, const Obstacles& obstacles) {
  const MovingParts& moving = *obstacles.moving;
  const int first = moving.chunks[part.first_chunk].begin;
  const int count = moving.chunks[part.end_chunk - 1].end - first - part.inner_markers;
  const int stride = count / 3000 + 1;
  double wet = 0;
  for (int k = first; k < first + count; k += stride) {
    const Vector3 at = plus(pose.centre, pose.turned(moving.markers[k].arm));
    const Index3 cell =
        grid.wrapped({std::llround(at[0]), std::llround(at[1]), std::llround(at[2])});
    if (grid.owned.contains(cell) && obstacles.labels(cell) == 0) ++wet;
  }
  return wet * stride / count;
}

// A shaft may turn in a wall, but no body can push into one.
void check_path(const deck::Deck& deck, const Problem& problem, const Obstacles& obstacles,
                const Part& part, cases::Plan& plan) {
  constexpr int times_tried = 211;
  const double interval = static_cast<double>(plan.steps) * plan.dt / times_tried;
  const Motion& motion = problem.settings.bodies[part.body].motion.value();
  const std::string& name = problem.bodies.names[part.body];
  std::vector<double> wet(times_tried + 1);
  for (int n = 0; n <= times_tried; ++n) {
    const Pose pose = placed_by(part, problem.grid.spacing[0], [&](int k) {
      return (k < 3 ? motion.translate : motion.rotate)[k % 3]({}, n * interval);
    });
    wet[n] = wet_share(part, pose, problem.grid, obstacles);
  }
  ranks::sum(wet);
  if (wet[0] == 0)
    deck.refuse(cases::entry_path(part.body),
                fmt::format("('{}') starts where there is no fluid; check its place", name));
  const auto changed =
      std::ranges::find_if(wet, [&](double share) { return std::abs(share - wet[0]) > 0.08; });
  if (changed == wet.end()) return;
  plan.warnings.push_back(
      fmt::format("{} takes '{}' through a face or a body at rest by t = {:.4g}, where the fluid "
                  "cannot follow; "
                  "give it room, make the faces periodic, or end sooner",
                  deck.quote(cases::entry_path(part.body) + ".motion"), name,
                  static_cast<double>(changed - wet.begin()) * interval));
}

// A contact can only push out what is mostly outside.
void refuse_buried(const deck::Deck& deck, const Problem& problem, const Obstacles& obstacles) {
  const std::vector<Part>& parts = obstacles.moving->parts;
  std::vector<double> wet(parts.size());
  for (std::size_t k = 0; k < parts.size(); ++k)
    wet[k] = wet_share(parts[k], {parts[k].home, diagonal(1)}, problem.grid, obstacles);
  ranks::sum(wet);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    if (!parts[k].is_free() || wet[k] > 0.45) continue;
    const Vector3 at =
        plus(problem.grid.centre(Index3{}), times(parts[k].home, problem.grid.spacing[0]));
    deck.refuse(cases::entry_path(parts[k].body),
                fmt::format("is free, but starts in a wall or a body at rest around ({:.5g}); move "
                            "it into the fluid",
                            fmt::join(cases::leading(at, problem.grid), ", ")));
  }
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
        deck.quote(cases::entry_path(k) + ".angular_velocity"), problem.bodies.names[k]));
  }
  if (!obstacles.moving) return;
  for (const Opening& opening : settings.openings) {
    if (opening.body >= 0 && settings.bodies[opening.body].motion)
      deck.refuse(cases::entry_path(opening.body), "moves, and so can have no opening");
  }
  const MovingParts& moving = *obstacles.moving;
  for (std::size_t k = 0; k < moving.parts.size(); ++k) {
    const Part& part = moving.parts[k];
    check_part(deck, problem, part, moving.shapes[k], plan);
    if (!part.is_free()) check_path(deck, problem, obstacles, part, plan);
  }
  refuse_buried(deck, problem, obstacles);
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
