#include "kernos/cases/lbm/motion_report.hpp"

#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/lbm/moving/parts.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

std::span<const BodyMotion> motions_of(int body, std::span<const BodyMotion> motions) {
  return {std::ranges::lower_bound(motions, body, {}, &BodyMotion::body),
          std::ranges::upper_bound(motions, body, {}, &BodyMotion::body)};
}

// A list has its balls' means, the greatest of their peaks, and the sum of their powers.
BodyMotion taken_together(std::span<const BodyMotion> parts) {
  BodyMotion all;
  const double share = 1 / static_cast<double>(parts.size());
  for (const BodyMotion& part : parts) {
    all.position = plus(all.position, times(part.position, share));
    all.velocity = plus(all.velocity, times(part.velocity, share));
    all.angular_velocity = plus(all.angular_velocity, times(part.angular_velocity, share));
    all.power += part.power;
    all.peak_speed = std::max(all.peak_speed, part.peak_speed);
    all.overlap = std::max(all.overlap, part.overlap);
  }
  return all;
}

// Open faces do not stop a free body.
void warn_of_strays(const Problem& problem, const BodyMotion& motion, cases::Report& report) {
  const Grid& grid = problem.grid;
  for (int axis = 0; axis < grid.dimensions && problem.settings.bodies[motion.body].is_free();
       ++axis) {
    if (grid.periodic[axis] || grid.clamped(motion.position)[axis] == motion.position[axis])
      continue;
    report.warnings.emplace(
        "stray", fmt::format("'{}' has left the domain along {}, and no longer feels the fluid; "
                             "lengthen the domain, make it periodic, or end sooner",
                             problem.bodies.names[motion.body], "xyz"[axis]));
  }
}

// A net gathers the points of all ranks.
SurfaceNet net_of(const Skin& skin) {
  return {skin.grid, ranks::is_first() ? skin.points : std::vector<WallPoint>()};
}

}  // namespace

void add_motions(const Problem& problem, std::span<const BodyMotion> motions,
                 cases::Report& report) {
  const Grid& grid = problem.grid;
  for (const BodyMotion& motion : motions) warn_of_strays(problem, motion, report);
  for (int body = 0; body < std::ssize(problem.bodies.names); ++body) {
    if (motions_of(body, motions).empty()) continue;
    const BodyMotion own = taken_together(motions_of(body, motions));
    const std::string& name = problem.bodies.names[body];
    const bool is_free = problem.settings.bodies[body].is_free();
    for (int axis = 0; axis < grid.dimensions; ++axis)
      report.columns.push_back({name + "." + "xyz"[axis], own.position[axis], is_free});
    for (int axis = 0; axis < grid.dimensions; ++axis)
      report.columns.push_back({name + ".u" + "xyz"[axis], own.velocity[axis], is_free});
    for (int axis = grid.dimensions == 3 ? 0 : 2; axis < 3; ++axis)
      report.columns.push_back({name + ".omega_" + "xyz"[axis], own.angular_velocity[axis], false});
    report.columns.push_back({name + ".power", own.power, !is_free});
    report.results["bodies"][name].update({{"position", cases::leading(own.position, grid)},
                                           {"velocity", cases::leading(own.velocity, grid)},
                                           {"angular_velocity", own.angular_velocity},
                                           {"peak_speed", own.peak_speed},
                                           {"power", own.power}});
    if (is_free) report.results["bodies"][name]["overlap"] = own.overlap;
    if (own.overlap < grid.spacing[0]) continue;
    report.warnings.emplace(
        "overlap",
        fmt::format("'{}' has been {:.2g} cells deep in a wall or another body; start them "
                    "apart, or lower lbm.lattice_velocity, which stiffens contacts",
                    name, own.overlap / grid.spacing[0]));
  }
}

void add_balls(const Problem& problem, std::span<const BodyMotion> motions, cases::Json& results) {
  for (const BodyMotion& motion : motions) {
    const Body& body = problem.settings.bodies[motion.body];
    if (!body.is_free() || !body.shape.is_medium() || body.shape.is_image()) continue;
    cases::Json& balls = results["bodies"][problem.bodies.names[motion.body]]["balls"];
    balls["position"].push_back(cases::leading(motion.position, problem.grid));
    balls["velocity"].push_back(cases::leading(motion.velocity, problem.grid));
    balls["angular_velocity"].push_back(motion.angular_velocity);
  }
}

MovingSurfaces::MovingSurfaces(const Problem& problem, const Obstacles& obstacles)
    : grid_(problem.grid) {
  std::optional<std::size_t> coarse_ball;
  for (std::size_t k = 0; obstacles.moving && k < obstacles.moving->parts.size(); ++k) {
    const int body = obstacles.moving->parts[k].body;
    const geometry::Shape& shape = obstacles.moving->shapes[k];
    const auto* const ball = std::get_if<geometry::Sphere>(&shape.form);
    if (ball == nullptr || !problem.settings.bodies[body].shape.is_medium()) {
      placed_.push_back({k, nets_.size(), {}, 1});
      nets_.push_back(net_of(Skin(shape, grid_)));
      continue;
    }
    // The balls of a list share one small net, which keeps the files small.
    const double radius = 3 * grid_.spacing[0];
    if (!coarse_ball) {
      coarse_ball = nets_.size();
      nets_.push_back(net_of(skin_of_ball(radius, grid_)));
    }
    placed_.push_back({k, *coarse_ball, ball->centre, ball->radius / radius});
  }
}

void MovingSurfaces::add_to(io::Surface& surface, std::span<const BodyMotion> motions) const {
  io::Surface::Field velocity{"velocity", 3, std::vector<float>(surface.corners.size())};
  for (const auto& [part, number, origin, scale] : placed_) {
    const SurfaceNet& net = nets_[number];
    BodyMotion motion = motions[part];
    for (int axis = 0; axis < 3; ++axis) {
      const double periods =
          std::floor((motion.position[axis] - grid_.origin[axis]) / grid_.length(axis));
      if (grid_.periodic[axis]) motion.position[axis] -= periods * grid_.length(axis);
    }
    for (const std::int64_t corner : net.quads())
      surface.quads.push_back(std::ssize(surface.corners) / 3 + corner);
    for (const WallPoint& point : net.points()) {
      surface.bodies.push_back(motion.body + 1);
      surface.parts.push_back(point.part == geometry::Wall::no_part ? -1 : point.part);
    }
    for (const SurfaceNet::Corner& corner : net.corners()) {
      const Vector3 at = motion.place_of(plus(origin, times(corner.at, scale)));
      surface.corners.insert(surface.corners.end(), at.begin(), at.end());
      for (const double value : motion.velocity_at(at))
        velocity.values.push_back(static_cast<float>(value));
    }
  }
  for (io::Surface::Field& field : surface.fields)
    field.values.resize(field.components * surface.corners.size() / 3,
                        std::numeric_limits<float>::quiet_NaN());
  surface.fields.push_back(velocity);
}

}  // namespace kernos::lbm
