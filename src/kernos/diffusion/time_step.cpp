#include "kernos/diffusion/time_step.hpp"

#include "kernos/ranks/ranks.hpp"

namespace kernos::diffusion {
namespace {

double exchange_with_face(const Settings& settings, int face, double conductivity) {
  const Face& condition = settings.faces[face];
  const double half_cell = 2 * conductivity * settings.exchange_factor(axis_of(face));
  if (condition.kind == FaceKind::flux || condition.kind >= FaceKind::inflow) return 0;
  // No film passes more than a held face does.
  if (condition.kind == FaceKind::value || !condition.transfer.is_constant()) return half_cell;
  return in_series(half_cell, condition.transfer({}, 0) / settings.grid.spacing[axis_of(face)]);
}

void tighten(StepLimits& limits, const Settings& settings, const Grid& grid, const Index3& cell) {
  const Medium& medium = settings.medium;
  const double capacity = medium.capacity(cell);
  if (capacity == 0) return;
  double to_cells = 0;
  double to_outside = medium.materials[medium.label(cell)].decay * capacity;
  for (int face = 0; face < 2 * grid.dimensions; ++face) {
    const int axis = axis_of(face);
    const double own = medium.conductivity(cell, axis);
    Index3 other = step_along(cell, axis, is_high(face) ? 1 : -1);
    if (other[axis] < 0 || other[axis] == grid.cells[axis]) {
      if (!grid.periodic[axis]) to_outside += exchange_with_face(settings, face, own);
      if (!grid.periodic[axis] || grid.cells[axis] == 1) continue;
      if (!grid.has_ghosts(face)) other = grid.wrapped(other);
    }
    (medium.capacity(other) == 0 ? to_outside : to_cells) +=
        harmonic_mean(own, medium.conductivity(other, axis)) * settings.exchange_factor(axis);
  }
  limits.stable = std::min(limits.stable, capacity / (to_cells + to_outside / 2));
  limits.monotone = std::min(limits.monotone, capacity / (to_cells + to_outside));
}

// Whether an inner cell has the same labels around it as the one before it in its row.
bool repeats_its_neighbour(const Medium& medium, const Grid& grid, const Index3& cell) {
  if (!medium.labels || medium.has_fields() || cell[0] < grid.owned.low[0] + 2 ||
      cell[0] == grid.cells[0] - 1) {
    return false;
  }
  const Box& box = medium.labels->box();
  const std::uint8_t* const own = &medium.labels->values()[box.offset_of(cell)];
  bool repeats = own[-2] == own[-1] && own[-1] == own[0] && own[0] == own[1];
  std::int64_t stride = 1;
  for (int axis = 1; axis < grid.dimensions && repeats; ++axis) {
    stride *= box.extent(axis - 1);
    repeats = cell[axis] > 0 && cell[axis] < grid.cells[axis] - 1 &&
              own[stride] == own[stride - 1] && own[-stride] == own[-stride - 1];
  }
  return repeats;
}

}  // namespace

StepLimits step_limits(const Settings& settings) {
  const StepLimits still = diffusive_limits(settings);
  if (!settings.advection) return still;
  const Grid& grid = settings.grid;
  double fastest = 0;
  visit_cells(grid.owned, [&](const Index3& cell) {
    double rate = 0;
    for (int axis = 0; axis < 3 && settings.medium.label(cell) == 0; ++axis)
      rate += 2 * std::abs(settings.advection->at(grid, cell, axis)) / grid.spacing[axis];
    fastest = std::max(fastest, rate);
  });
  const double bounded = 1 / (1 / still.monotone + ranks::maximum_of(fastest));
  return {bounded, bounded};
}

StepLimits diffusive_limits(const Settings& settings) {
  Grid grid = settings.grid;
  if (settings.medium.is_uniform()) {
    // The first, the last and one between them stand for all.
    for (std::int64_t& cells : grid.cells) cells = std::min<std::int64_t>(cells, 3);
    grid.owned = grid.domain();
  }
  constexpr double unlimited = std::numeric_limits<double>::infinity();
  StepLimits limits{unlimited, unlimited};
  visit_cells(grid.owned, [&](const Index3& cell) {
    if (!repeats_its_neighbour(settings.medium, grid, cell)) tighten(limits, settings, grid, cell);
  });
  return {ranks::minimum_of(limits.stable), ranks::minimum_of(limits.monotone)};
}

}  // namespace kernos::diffusion
