#include "kernos/lbm/units.hpp"

namespace kernos::lbm {
namespace {

double mean_outlet_pressure(const Settings& settings) {
  const Grid& grid = settings.grid;
  double sum = 0;
  int outlets = 0;
  for (int face = 0; face < face_count; ++face) {
    if (!settings.is_boundary(face) || settings.faces[face].kind != FaceKind::pressure) continue;
    Vector3 middle{};
    for (int axis = 0; axis < 3; ++axis) middle[axis] = grid.origin[axis] + grid.length(axis) / 2;
    middle[axis_of(face)] = grid.face_position(face);
    sum += settings.faces[face].pressure(middle, 0);
    ++outlets;
  }
  for (const Opening& opening : settings.openings) {
    if (!opening.sets_pressure()) continue;
    sum += opening.pressure(opening.centre, 0);
    ++outlets;
  }
  return outlets > 0 ? sum / outlets : 0;
}

}  // namespace

Units::Units(const Settings& settings)
    : length(settings.grid.spacing[0]),
      time((settings.tau - 0.5) / 3 * length * length / settings.viscosity),
      velocity(length / time),
      acceleration(velocity / time),
      mass(settings.density * settings.grid.cell_volume()),
      force(mass * acceleration),
      pressure_per_density(settings.density * velocity * velocity / 3),
      base_pressure(mean_outlet_pressure(settings)) {}

double tau_for(double lattice_velocity, double velocity, double viscosity, double spacing) {
  return 0.5 + 3 * viscosity * lattice_velocity / (velocity * spacing);
}

double odd_tau(const Settings& settings) {
  if (settings.collision == CollisionKind::bgk) return settings.tau;
  return 0.5 + settings.magic / (settings.tau - 0.5);
}

double default_magic(double tau) {
  const double share = std::min((tau - 0.5) / 0.1, 1.0);
  return 3.0 / 16 * share * share;
}

}  // namespace kernos::lbm
