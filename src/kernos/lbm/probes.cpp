#include "kernos/lbm/probes.hpp"

#include "kernos/lbm/units.hpp"

namespace kernos::lbm {
namespace {
constexpr int pressure_quantity = 3;
}

Probes::Probes(Settings settings, const std::vector<Vector3>& points)
    : settings_(std::move(settings)), probes_(settings_.grid, points) {
  for (const Vector3& point : points) {
    on_body_.push_back(std::ranges::any_of(settings_.bodies, [&](const geometry::Shape& body) {
      return geometry::contains(body, point, 1e-9 * settings_.grid.spacing[0]);
    }));
  }
}

std::vector<ProbeReading> Probes::read(Solver& solver) const {
  const double time = static_cast<double>(solver.step()) * Units(settings_).time;
  const std::vector<CellState> states = solver.sample(probes_.cells);
  std::span<const CellState> unread = states;
  std::vector<ProbeReading> readings(probes_.points.size());
  for (std::size_t k = 0; k < probes_.points.size(); ++k) {
    const Interpolation& probe = probes_.points[k];
    const auto interpolate = [&](int quantity) {
      std::vector<std::optional<double>> values;
      for (const CellState& state : unread.first(probe.cells().size())) {
        const double value =
            quantity == pressure_quantity ? state.pressure : state.velocity[quantity];
        values.push_back(state.solid ? std::nullopt : std::optional(value));
      }
      return probe(values, edges_for(probe, quantity, time));
    };
    for (int axis = 0; axis < settings_.grid.dimensions && !on_body_[k]; ++axis) {
      readings[k].velocity[axis] = interpolate(axis).value_or(0);
    }
    readings[k].pressure = interpolate(pressure_quantity);
    unread = unread.subspan(probe.cells().size());
  }
  return readings;
}

EdgeValues Probes::edges_for(const Interpolation& probe, int quantity, double time) const {
  EdgeValues edges;
  if (quantity != pressure_quantity) edges.on_bodies = 0;
  for (int face = 0; face < face_count; ++face) {
    const Face& given = settings_.faces[face];
    if ((given.kind == FaceKind::pressure) != (quantity == pressure_quantity)) continue;
    const Formula& value =
        quantity == pressure_quantity ? given.pressure : given.velocity[quantity];
    edges.faces[face] = FaceValue{0, value(probe.point_on(face), time)};
  }
  return edges;
}

}  // namespace kernos::lbm
