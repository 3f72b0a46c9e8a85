#include "kernos/cases/lbm/motion_keys.hpp"

#include <fmt/format.h>

#include <numbers>

#include "kernos/cases/scene/geometry_checks.hpp"
#include "kernos/lbm/moving/skin.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

constexpr double least_density_ratio = 0.3;

VectorFormula of_time_alone(const deck::Deck& deck, const std::string& path,
                            VectorFormula formulas) {
  if (std::ranges::any_of(formulas, &Formula::varies_in_space))
    deck.refuse(path, "may depend on t alone, since the body is rigid");
  return formulas;
}

void read_rotation(deck::Deck& deck, const Keys& keys, std::size_t k, int dimensions,
                   Motion& motion) {
  const auto key = keys.body_rotate[k];
  const std::vector<Formula> angles = deck.get(key);
  if (angles.size() == 1) {
    motion.rotate[2] = angles[0];
    if (dimensions == 3) motion.axes[2] = cases::read_direction(deck, keys.body_axis[k]);
  } else if (angles.size() == 3 &&
             (dimensions == 3 || (angles[0].is_zero() && angles[1].is_zero()))) {
    motion.rotate = {angles[0], angles[1], angles[2]};
  } else {
    deck.refuse(key.path, "must be one formula, or in 3D one for each axis");
  }
  of_time_alone(deck, key.path, motion.rotate);
}

Motion read_formulas(deck::Deck& deck, const Keys& keys, std::size_t k, const Body& body,
                     int dimensions) {
  if (body.moves()) {
    deck.refuse(
        (body.velocity != Vector3{} ? keys.body_velocity : keys.body_spin)[k].path,
        "slides the surface of a body that stays in place, and this one has a motion; keep one");
  }
  Motion motion;
  const auto key = keys.body_translate[k];
  if (deck.has(key.path))
    motion.translate = of_time_alone(deck, key.path, cases::read_vector(deck, key, dimensions));
  if (deck.has(keys.body_rotate[k].path)) read_rotation(deck, keys, k, dimensions, motion);
  return motion;
}

void refuse_overlaps(const deck::Deck& deck, const std::string& path, const geometry::Packing& list,
                     const Grid& grid) {
  for (std::size_t k = 0; k < list.given().size(); ++k) {
    const geometry::Sphere& ball = list.given()[k];
    int met = 0;
    list.visit_near(bounds_of(ball), [&](const geometry::Sphere& other) {
      met +=
          norm(minus(other.centre, ball.centre)) < ball.radius + other.radius - grid.spacing[0] / 2
              ? 1
              : 0;
    });
    if (met > 1)
      deck.refuse(
          path,
          fmt::format(
              "frees each ball, but number {} overlaps another by more than half a cell; part them",
              k + 1));
  }
}

Motion read_density(deck::Deck& deck, const Keys& keys, std::size_t k, const Body& body,
                    const Settings& settings) {
  const std::string path = keys.body_density[k].path;
  const double density = deck.get(keys.body_density[k]);
  if (deck.has(cases::entry_path(k) + ".motion"))
    deck.refuse(path, "frees a body that has a motion; keep one");
  if (deck.has(keys.body_pivot[k].path))
    deck.refuse(keys.body_pivot[k].path,
                "has no place on a free body, which turns about its centre of mass");
  if (density < least_density_ratio * settings.density) {
    deck.refuse(path, fmt::format("is under {:g} of fluid.density ({:g}), too light to stay stable",
                                  least_density_ratio, settings.density));
  }
  if (const auto* list = std::get_if<geometry::Shared<geometry::Packing>>(&body.shape.form))
    refuse_overlaps(deck, path, **list, settings.grid);
  return {.density = density};
}

void refuse_unfit_shape(const deck::Deck& deck, std::size_t k, const geometry::Shape& shape,
                        const Grid& grid) {
  if (shape.is_inverted) {
    deck.refuse(cases::entry_path(k) + ".invert",
                "is for bodies at rest; turn a round vessel with angular_velocity, shake one with "
                "fluid.acceleration, or draw it as a hollow mesh");
  }
  if (shape.is_image() && ranks::count() > 1)
    deck.refuse(cases::entry_path(k),
                "is an image that moves, which needs a run on one rank; or give a mesh");
  const geometry::Block bounds = extent_of(shape, grid);
  double cells = 1;
  for (int axis = 0; axis < grid.dimensions; ++axis)
    cells *= (bounds.high[axis] - bounds.low[axis]) / grid.spacing[0];
  if (cells > 30 * static_cast<double>(grid.domain().size()))
    deck.refuse(cases::entry_path(k),
                "moves, and is far larger than the domain: " +
                    cases::placement_advice(bounds, grid, shape.mesh() != nullptr));
}

}  // namespace

void read_motion(deck::Deck& deck, const Keys& keys, std::size_t k, const Settings& settings,
                 Body& body) {
  if (deck.has(keys.body_density[k].path)) {
    body.motion = read_density(deck, keys, k, body, settings);
  } else if (deck.has(cases::entry_path(k) + ".motion")) {
    body.motion = read_formulas(deck, keys, k, body, settings.grid.dimensions);
  } else {
    return;
  }
  refuse_unfit_shape(deck, k, body.shape, settings.grid);
  body.shape.moves = true;
}

double speed_by_formulas(const Body& body, const Grid& grid, double time) {
  const Motion& motion = body.motion.value();
  const double step = 1e-6 * std::max(time, 1e-3);
  const auto rate_of = [&](const Formula& formula) {
    return (formula({}, time + step) - formula({}, time)) / step;
  };
  Vector3 velocity{};
  Vector3 spin{};
  for (int axis = 0; axis < 3; ++axis) {
    velocity[axis] = rate_of(motion.translate[axis]);
    spin =
        plus(spin, times(motion.axes[axis], rate_of(motion.rotate[axis]) * std::numbers::pi / 180));
  }
  // At the middles of its bounds' sides, which a round body reaches.
  const geometry::Block bounds = extent_of(body.shape, grid);
  double rim = 0;
  for (int face = 0; face < 2 * grid.dimensions; ++face) {
    Vector3 point = between(bounds.low, bounds.high, 0.5);
    point[axis_of(face)] = (is_high(face) ? bounds.high : bounds.low)[axis_of(face)];
    rim = std::max(rim, norm(cross(spin, minus(point, body.pivot))));
  }
  // A difference has few good digits, and this may set the time step.
  return std::stod(fmt::format("{:.7g}", norm(velocity) + rim));
}

}  // namespace kernos::lbm
