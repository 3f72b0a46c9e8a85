#include "kernos/diffusion/bounds.hpp"

namespace kernos::diffusion {
namespace {

void widen(Interval& bounds, Interval more) {
  bounds = {std::min(bounds.low, more.low), std::max(bounds.high, more.high)};
}

}  // namespace

Interval bounds_in(const Grid& grid, const Formula& formula) {
  std::array<Interval, 4> variables{{{}, {}, {}, {0, 1e30}}};
  for (int axis = 0; axis < grid.dimensions; ++axis)
    variables[axis] = {grid.face_position(2 * axis), grid.face_position(2 * axis + 1)};
  return bounds_of(formula, variables);
}

Interval bounds_of_levels(const Settings& settings) {
  Interval bounds{HUGE_VAL, -HUGE_VAL};
  const auto add = [&](const Formula& level) { widen(bounds, bounds_in(settings.grid, level)); };
  for (int face = 0; face < face_count; ++face) {
    if (settings.is_driven(face) && settings.faces[face].kind != FaceKind::flux)
      add(settings.faces[face].given);
  }
  for (const Material& own : settings.medium.materials) {
    if (own.held_value) add(*own.held_value);
    if (own.surface && (!own.surface->transfer.is_zero() || own.surface->emissivity > 0))
      add(own.surface->ambient);
  }
  if (!settings.advection) return bounds;
  for (const Opening& opening : settings.advection->openings) {
    if (opening.value) add(*opening.value);
  }
  return bounds;
}

Interval bounds_of_field(const Settings& settings, Interval start) {
  widen(start, bounds_of_levels(settings));
  const auto add_gain = [&](const Formula& gain) {
    const Interval signs = bounds_in(settings.grid, gain);
    if (signs.low < 0) start.low = -HUGE_VAL;
    if (signs.high > 0) start.high = HUGE_VAL;
  };
  for (int face = 0; face < face_count; ++face) {
    if (settings.is_driven(face) && settings.faces[face].kind == FaceKind::flux)
      add_gain(settings.faces[face].given);
  }
  for (const Material& own : settings.medium.materials) {
    add_gain(own.source);
    if (own.surface) add_gain(own.surface->flux);
    if (own.decay > 0) widen(start, {0, 0});
  }
  return start;
}

}  // namespace kernos::diffusion
