#include "kernos/diffusion/probes.hpp"

#include "kernos/ranks/ranks.hpp"

namespace kernos::diffusion {
namespace {

// A point lies `fraction` of the way from the centre of cell `first` to the next.
struct Span {
  std::int64_t first = 0;
  double fraction = 0;
};

Span span_of(const Grid& grid, const Vector3& point, int axis) {
  if (axis >= grid.dimensions) return {};
  double halves = 2 * std::clamp((point[axis] - grid.origin[axis]) / grid.spacing[axis], 0.0,
                                 static_cast<double>(grid.cells[axis]));
  // A point typed on a centre or a face should not slip off it through rounding.
  if (std::abs(halves - std::round(halves)) < 2e-9) halves = std::round(halves);
  const double position = halves / 2 - 0.5;
  return {static_cast<std::int64_t>(std::floor(position)), position - std::floor(position)};
}

struct Sample {
  double value;
  Vector3 conductivity;  // of the material that it is in
};

Sample between_cells(int axis, const Sample& low, const Sample& high, double fraction) {
  const double a = low.conductivity[axis];
  const double b = high.conductivity[axis];
  const double on_face = std::lerp(low.value, high.value, a == b ? 0.5 : 1 / (1 + a / b));
  if (fraction < 0.5 || (fraction == 0.5 && a >= b))
    return {std::lerp(low.value, on_face, 2 * fraction), low.conductivity};
  return {std::lerp(on_face, high.value, 2 * fraction - 1), high.conductivity};
}

double value_on_face(const Settings& settings, int face, const Sample& inside, Vector3 at,
                     double time) {
  const int axis = axis_of(face);
  const Face& condition = settings.faces[face];
  const double half_cell = 2 * inside.conductivity[axis] / settings.grid.spacing[axis];
  if (half_cell == 0 || std::isinf(half_cell) || condition.kind >= FaceKind::inflow)
    return inside.value;
  at[axis] = settings.grid.face_position(face);
  const double given = condition.given(at, time);
  if (condition.kind == FaceKind::value) return given;
  if (condition.kind == FaceKind::flux) return inside.value + given / half_cell;
  const double film = condition.transfer(at, time);
  return std::lerp(inside.value, given, film / (film + half_cell));
}

double interpolate(const Settings& settings, const Vector3& point, double time,
                   std::vector<Sample> samples) {
  const Grid& grid = settings.grid;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const Span span = span_of(grid, point, axis);
    const bool is_at_end =
        !grid.periodic[axis] && (span.first < 0 || span.first + 1 == grid.cells[axis]);
    for (std::size_t k = 0; k < samples.size() / 2; ++k) {
      if (!is_at_end) {
        samples[k] = between_cells(axis, samples[2 * k], samples[2 * k + 1], span.fraction);
        continue;
      }
      const bool is_low = span.first < 0;
      samples[k] = samples[2 * k];
      const double on_face =
          value_on_face(settings, 2 * axis + (is_low ? 0 : 1), samples[k], point, time);
      samples[k].value =
          std::lerp(samples[k].value, on_face, 2 * (is_low ? 1 - span.fraction : span.fraction));
    }
    samples.resize(samples.size() / 2);
  }
  return samples[0].value;
}

}  // namespace

Probes::Probes(Settings settings, std::vector<Vector3> points)
    : settings_(std::move(settings)), points_(std::move(points)) {
  const Grid& grid = settings_.grid;
  for (const Vector3& point : points_) {
    visit_cells({{}, {2, 2, 2}}, [&](Index3 cell) {
      for (int axis = 0; axis < 3; ++axis) {
        cell[axis] += span_of(grid, point, axis).first;
        if (!grid.periodic[axis])
          cell[axis] = std::clamp<std::int64_t>(cell[axis], 0, grid.cells[axis] - 1);
      }
      cells_.push_back(grid.wrapped(cell));
    });
  }
  for (const Index3& cell : cells_) {
    Vector3& conductivity = conductivities_.emplace_back();
    for (int axis = 0; axis < 3 && grid.owned.contains(cell); ++axis)
      conductivity[axis] = settings_.medium.conductivity(cell, axis);
  }
  ranks::merge(std::as_writable_bytes(std::span(conductivities_)));
}

std::vector<double> Probes::read(Solver& solver) const {
  const double time = static_cast<double>(solver.step()) * settings_.dt;
  const std::vector<double> values = solver.sample(cells_);
  std::vector<double> readings;
  for (std::size_t n = 0; n < points_.size(); ++n) {
    std::vector<Sample> samples;
    for (std::size_t k = 8 * n; k < 8 * n + 8; ++k)
      samples.push_back({values[k], conductivities_[k]});
    readings.push_back(interpolate(settings_, points_[n], time, std::move(samples)));
  }
  return readings;
}

}  // namespace kernos::diffusion
