#include "kernos/cases/lbm/reference.hpp"

#include <numbers>

#include "kernos/cases/lbm/motion_keys.hpp"
#include "kernos/lbm/openings/section.hpp"
#include "kernos/lbm/storage/strides.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

// Each component's value of largest size in the fluid. A formula may do as it likes in a body.
Vector3 peak_of(const deck::Deck& deck, const std::string& path, const VectorFormula& velocity,
                const Settings& settings, std::optional<int> face, double end) {
  const Grid& grid = settings.grid;
  const Box cells = face ? grid.cells_on(*face) : grid.owned;
  std::vector<bool> is_solid;
  std::function<bool(const Index3&)> is_fluid;
  // A grid above that size is refused later, for its memory.
  if (!settings.bodies.empty() && !std::ranges::all_of(velocity, &Formula::is_constant) &&
      !ranks::any(cells.size() > most_cells_per_rank)) {
    is_solid.resize(cells.size());
    for (const Body& body : settings.bodies) {
      if (cells.size() == 0) break;
      geometry::visit_covered(body.shape, grid, cells,
                              [&](const Index3& cell) { is_solid[cells.offset_of(cell)] = true; });
    }
    is_fluid = [&](const Index3& cell) { return !is_solid[cells.offset_of(cell)]; };
  }
  Vector3 peak{};
  for (int axis = 0; axis < 3; ++axis)
    peak[axis] = cases::peak_value(deck, path, velocity[axis], grid, face, end, is_fluid);
  return peak;
}

// At the rim of its bounds, as far as those lie in the domain.
double top_speed_of(const Body& body, const Grid& grid) {
  const geometry::Block bounds = geometry::bounds_of(body.shape, grid);
  double speed = 0;
  for (int face = 0; face < 2 * grid.dimensions; ++face) {
    Vector3 rim = body.pivot;
    rim[axis_of(face)] = (is_high(face) ? bounds.high : bounds.low)[axis_of(face)];
    speed = std::max(speed, norm(body.velocity_at(grid.clamped(rim))));
  }
  return speed;
}

// Tries its formulas too.
double top_speed_by_formulas(const deck::Deck& deck, const Keys& keys, std::size_t k,
                             const Settings& settings, double end) {
  const Body& body = settings.bodies[k];
  const Motion& motion = body.motion.value();
  for (int axis = 0; axis < 3; ++axis) {
    cases::peak_value(deck, keys.body_translate[k].path, motion.translate[axis], {}, {}, end);
    cases::peak_value(deck, keys.body_rotate[k].path, motion.rotate[axis], {}, {}, end);
  }
  double speed = 0;
  for (int n = 0; n <= 257; ++n)
    speed = std::max(speed, speed_by_formulas(body, settings.grid, end * n / 257));
  return speed;
}

// At times of very different sizes.
bool keeps_its_speed(const Body& body, const Grid& grid) {
  if (!body.motion) return true;
  const double first = speed_by_formulas(body, grid, 0);
  return std::ranges::all_of(std::array{1.3e-4, 0.017, 1.9, 230.0, 2.9e4}, [&](double time) {
    return std::abs(speed_by_formulas(body, grid, time) - first) <= 1e-4 * first;
  });
}

// Tries all its formulas, at its middle and half-way to its edges.
Vector3 peak_of(const deck::Deck& deck, const std::string& path, const Opening& opening,
                double end) {
  const Vector3 size = times(minus(opening.bounds.high, opening.bounds.low), 0.25);
  Grid samples{
      .cells = {3, 3, 3}, .spacing = size, .origin = minus(opening.centre, times(size, 1.5))};
  const auto is_on_it = [&](const Index3& cell) {
    return std::abs(dot(minus(samples.centre(cell), opening.centre), opening.normal)) <=
           0.3 * norm(size);
  };
  const auto peak = [&](const char* key, const Formula& formula) {
    return cases::peak_value(deck, path + key, formula, samples, {}, end, is_on_it);
  };
  peak(".pressure", opening.pressure);
  if (opening.kind == OpeningKind::flow_rate)
    return times(opening.normal,
                 peak(".flow_rate", opening.flow_rate) * opening.section->top_speed());
  return {peak(".velocity", opening.velocity[0]), peak(".velocity", opening.velocity[1]),
          peak(".velocity", opening.velocity[2])};
}

double default_length(const Settings& settings) {
  for (const Opening& opening : settings.openings) {
    if (opening.place == Opening::Place::face || opening.section == nullptr) continue;
    const double area = opening.section->area();
    return settings.grid.dimensions == 2 ? area : 2 * std::sqrt(area / std::numbers::pi);
  }
  if (!settings.bodies.empty()) {
    const auto& first = settings.bodies.front().shape.form;
    if (const auto* sphere = std::get_if<geometry::Sphere>(&first)) return 2 * sphere->radius;
    if (const auto* cylinder = std::get_if<geometry::Cylinder>(&first)) return 2 * cylinder->radius;
  }
  const Grid& grid = settings.grid;
  std::pair<bool, double> narrowest{grid.periodic[0], grid.length(0)};
  for (int axis = 1; axis < grid.dimensions; ++axis) {
    narrowest = std::min(narrowest, {grid.periodic[axis], grid.length(axis)});
  }
  return narrowest.second;
}

std::optional<double> default_area(const Settings& settings, double length) {
  if (settings.grid.dimensions == 2) return length;
  if (settings.bodies.empty() ||
      !std::holds_alternative<geometry::Sphere>(settings.bodies.front().shape.form)) {
    return std::nullopt;
  }
  return std::numbers::pi / 4 * length * length;
}

// Drag follows the first that drives the flow. Lift is a quarter turn from it about z, or else
// along x.
void set_directions(std::initializer_list<Vector3> drives, Reference& reference) {
  for (const Vector3& drive : drives) {
    const double size = norm(drive);
    if (size == 0) continue;
    reference.drag = {drive[0] / size, drive[1] / size, drive[2] / size};
    const double across = std::hypot(drive[0], drive[1]);
    reference.lift =
        across > 0 ? Vector3{0 - drive[1] / across, drive[0] / across, 0} : Vector3{1, 0, 0};
    return;
  }
}

// As far as it lies across the drag, so that "z" also serves at an angle of attack.
void read_lift(deck::Deck& deck, const Keys& keys, const Grid& grid, Reference& reference) {
  reference.is_lift_given = deck.has(keys.reference_lift.path);
  if (!reference.is_lift_given) return;
  const Vector3 given = cases::read_vector(deck, keys.reference_lift, grid.dimensions);
  const Vector3 across = minus(given, times(reference.drag, dot(given, reference.drag)));
  if (!(norm(across) > 1e-6 * norm(given)))
    deck.refuse(keys.reference_lift.path, "must point across the drag; see reference.direction");
  reference.lift = times(across, 1 / norm(across));
}

}  // namespace

Reference read_reference(deck::Deck& deck, const Keys& keys, const Settings& settings, double end) {
  const Grid& grid = settings.grid;
  Vector3 fastest_wall =
      peak_of(deck, keys.initial_velocity.path, settings.initial_velocity, settings, {}, 0);
  Vector3 fastest_inlet{};
  Vector3 pressure_drop{};
  for (int face = 0; face < face_count; ++face) {
    if (!settings.is_boundary(face)) continue;
    const Face& given = settings.faces[face];
    const std::string_view name = face_names[face];
    const double pressure =
        cases::peak_value(deck, keys.face_pressure[name].path, given.pressure, grid, face, end);
    if (settings.faces[face ^ 1].kind == FaceKind::pressure) {
      pressure_drop[axis_of(face)] += is_high(face) ? -pressure : pressure;
    }
    const Vector3 peak =
        peak_of(deck, keys.face_velocity[name].path, given.velocity, settings, face, end);
    Vector3& fastest = given.kind == FaceKind::wall ? fastest_wall : fastest_inlet;
    if (norm(peak) > norm(fastest)) fastest = peak;
  }

  for (std::size_t k = 0; k < settings.openings.size(); ++k) {
    const Opening& opening = settings.openings[k];
    const Vector3 peak = peak_of(deck, key_of(opening, k), opening, end);
    if (norm(peak) > norm(fastest_inlet)) fastest_inlet = peak;
  }
  const Vector3 push =
      settings.acceleration_formula
          ? peak_of(deck, keys.acceleration.path, *settings.acceleration_formula, settings, {}, end)
          : settings.acceleration;

  Reference reference;
  reference.top_speed = std::max(norm(fastest_inlet), norm(fastest_wall));
  bool varies = settings.boundaries_vary();
  for (std::size_t k = 0; k < settings.bodies.size(); ++k) {
    const Body& body = settings.bodies[k];
    const bool is_constant = keeps_its_speed(body, grid);
    varies = varies || !is_constant;
    reference.top_speed = std::max(
        {reference.top_speed, top_speed_of(body, grid),
         body.motion ? top_speed_by_formulas(deck, keys, k, settings, is_constant ? 0 : end) : 0});
  }
  reference.velocity = deck.find(keys.reference_velocity);
  // A speed that varies in time has no one value, and its peak would depend on the run's end.
  if (!reference.velocity && reference.top_speed > 0 && !varies)
    reference.velocity = reference.top_speed;
  reference.length = deck.find(keys.reference_length).value_or(default_length(settings));
  reference.area = deck.find(keys.reference_area);
  if (!reference.area) reference.area = default_area(settings, reference.length);
  if (const std::optional<double> speed = reference.velocity) {
    reference.top_speed = std::max(reference.top_speed, *speed);
    reference.reynolds = *speed * reference.length / settings.viscosity;
    if (reference.area) reference.force = settings.density * *speed * *speed * *reference.area / 2;
  }

  const Vector3 chosen = deck.has(keys.reference_direction.path)
                             ? cases::read_vector(deck, keys.reference_direction, grid.dimensions)
                             : Vector3{};
  set_directions({chosen, fastest_inlet, push, pressure_drop, fastest_wall}, reference);
  reference.pressure_drop = pressure_drop;
  read_lift(deck, keys, grid, reference);
  return reference;
}

}  // namespace kernos::lbm
