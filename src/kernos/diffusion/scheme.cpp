#include "kernos/diffusion/scheme.hpp"

#include <numeric>

namespace kernos::diffusion {
namespace {

// The exchange with one neighbour per unit of time.
double exchange_rate(const Settings& settings, int axis) {
  const double spacing = settings.grid.spacing[axis];
  return settings.conductivity[axis] / (settings.capacity * spacing * spacing);
}

int held_faces(const Settings& settings, int axis) {
  int count = 0;
  for (const int face : {2 * axis, 2 * axis + 1}) {
    if (settings.is_driven(face) && settings.faces[face].kind == FaceKind::value) ++count;
  }
  return count;
}

}  // namespace

Stencil stencil_of(const Settings& settings) {
  Stencil stencil;
  if (const auto& raw = settings.raw_weights) {
    stencil.weights = raw->neighbours;
    stencil.growth =
        std::accumulate(raw->neighbours.begin(), raw->neighbours.end(), raw->centre) - 1;
    // Weights that were typed to sum to 1 conserve.
    if (std::abs(stencil.growth) < 1e-15) stencil.growth = 0;
    return stencil;
  }
  for (int face = 0; face < 2 * settings.grid.dimensions; ++face) {
    stencil.weights[face] = exchange_rate(settings, axis_of(face)) * settings.dt;
  }
  return stencil;
}

double stable_limit(const Settings& settings) {
  double rate = 0;
  for (int axis = 0; axis < settings.grid.dimensions; ++axis) {
    const int exchanges = settings.grid.cells[axis] > 1 ? 2 : held_faces(settings, axis);
    rate += exchanges * exchange_rate(settings, axis);
  }
  return 1 / rate;
}

double default_step(const Settings& settings) {
  double rate = 0;
  for (int axis = 0; axis < settings.grid.dimensions; ++axis) {
    // A held face is half a cell away, so it counts twice.
    const int held = held_faces(settings, axis);
    const int exchanges = settings.grid.cells[axis] > 1 ? 2 + std::min(held, 1) : 2 * held;
    rate += exchanges * exchange_rate(settings, axis);
  }
  return 0.9 / rate;
}

FaceValue face_value(const Settings& settings, int face, const Vector3& at, double time) {
  const int axis = axis_of(face);
  const double given = settings.faces[face].given(at, time);
  if (settings.faces[face].kind == FaceKind::value) return {0, given};
  if (settings.conductivity[axis] == 0) return {1, 0};
  return {1, given * settings.grid.spacing[axis] / (2 * settings.conductivity[axis])};
}

}  // namespace kernos::diffusion
