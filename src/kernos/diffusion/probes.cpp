#include "kernos/diffusion/probes.hpp"

#include "kernos/ranks/ranks.hpp"

namespace kernos::diffusion {
namespace {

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

double value_on_face(const Settings& settings, int face, const Sample& inside, const Vector3& at,
                     double time) {
  const int axis = axis_of(face);
  const Face& condition = settings.faces[face];
  const double half_cell = 2 * inside.conductivity[axis] / settings.grid.spacing[axis];
  if (half_cell == 0 || std::isinf(half_cell) || condition.kind >= FaceKind::inflow)
    return inside.value;
  const double given = condition.given(at, time);
  if (condition.kind == FaceKind::value) return given;
  if (condition.kind == FaceKind::flux) return inside.value + given / half_cell;
  const double film = condition.transfer(at, time);
  return std::lerp(inside.value, given, film / (film + half_cell));
}

std::optional<Sample> along(const Settings& settings, const Interpolation& probe, double time,
                            int axis, double fraction, const std::optional<Sample>& low,
                            const std::optional<Sample>& high) {
  if (!low && !high) return std::nullopt;
  if (low && high) return between_cells(axis, *low, *high, fraction);
  Sample inside = low.value_or(high.value_or(Sample{}));
  const int face = 2 * axis + (low ? 1 : 0);
  const double on_face = value_on_face(settings, face, inside, probe.point_on(face), time);
  inside.value = std::lerp(inside.value, on_face, 2 * (low ? fraction : 1 - fraction));
  return inside;
}

}  // namespace

Probes::Probes(Settings settings, const std::vector<Vector3>& points,
               const std::vector<int>& labels)
    : settings_(std::move(settings)), probes_(settings_.grid, points, Profile::kinked) {
  for (const Index3& cell : probes_.cells) {
    Vector3& conductivity = conductivities_.emplace_back();
    for (int axis = 0; axis < 3 && settings_.grid.owned.contains(cell); ++axis)
      conductivity[axis] = settings_.medium.conductivity(cell, axis);
  }
  ranks::merge(std::as_writable_bytes(std::span(conductivities_)));
  for (std::size_t k = 0; k < points.size() && settings_.medium.network; ++k) {
    const Index3 own = settings_.grid.cell_of(points[k]);
    const double of_cell =
        ranks::sum_of(settings_.grid.owned.contains(own) ? settings_.medium.label(own) : 0.0);
    for (const Index3& cell : probes_.points[k].cells())
      spots_.push_back({cell, points[k], labels.empty() ? static_cast<int>(of_cell) : labels[k]});
  }
}

std::vector<double> Probes::read(Solver& solver) const {
  const double time = static_cast<double>(solver.step()) * settings_.dt;
  const std::vector<double> values = solver.sample(probes_.cells);
  const std::vector<SpotValue> nearby =
      spots_.empty() ? std::vector<SpotValue>() : solver.sample_spots(spots_);
  std::vector<double> readings;
  std::size_t next = 0;
  for (const Interpolation& probe : probes_.points) {
    std::vector<std::optional<Sample>> samples(probe.cells().size());
    for (std::optional<Sample>& sample : samples) {
      sample = {values[next], conductivities_[next]};
      ++next;
    }
    const auto rule = [&](int axis, const Span& span, const Interpolation::Line<Sample>& line) {
      return along(settings_, probe, time, axis, span.fraction, line[1], line[2]);
    };
    readings.push_back(probe.reduce<Sample>(samples, rule).value_or(Sample{}).value);
    if (nearby.empty()) continue;
    const auto own = std::span(nearby).subspan(next - samples.size(), samples.size());
    const SpotValue best = std::ranges::max(own, {}, &SpotValue::nearness);
    if (std::ranges::any_of(own, &SpotValue::is_listed) && best.nearness > 0)
      readings.back() = best.value;
  }
  return readings;
}

}  // namespace kernos::diffusion
