#include "kernos/lbm/readout/probes.hpp"

#include <utility>

#include "kernos/lbm/units.hpp"

namespace kernos::lbm {
namespace {
constexpr int pressure_quantity = 3;
}

Probes::Probes(Settings settings, const std::vector<Vector3>& points)
    : settings_(std::move(settings)), probes_(settings_.grid, points) {
  for (const Vector3& point : points) {
    std::optional<Vector3>& velocity = on_body_.emplace_back();
    for (const Body& body : settings_.bodies) {
      if (geometry::touches(body.shape, settings_.grid, point)) velocity = body.velocity_at(point);
    }
  }
}

std::vector<ProbeReading> Probes::read(Sampler& solver) const {
  const double time = static_cast<double>(solver.step()) * Units(settings_).time;
  const std::vector<CellState> states = solver.sample(probes_.cells);
  std::span<const CellState> unread = states;
  std::vector<ProbeReading> readings(probes_.points.size());
  std::vector<std::optional<double>> values;
  for (std::size_t k = 0; k < probes_.points.size(); ++k) {
    const Interpolation& probe = probes_.points[k];
    const std::span<const CellState> around = unread.first(probe.cells().size());
    unread = unread.subspan(around.size());
    const std::int64_t label = std::ranges::max(around, {}, &CellState::label).label;
    const Vector3 wall =
        label == 0 ? Vector3{} : settings_.bodies[label - 1].velocity_at(probe.point());
    const bool is_inside = label == 0 && probe.is_whole();
    const auto interpolate = [&](int quantity) {
      values.clear();
      for (const CellState& state : around) {
        const double value =
            quantity == pressure_quantity ? state.pressure : state.velocity[quantity];
        values.push_back(state.label != 0 ? std::nullopt : std::optional(value));
      }
      return probe(values, is_inside ? EdgeValues{} : edges_for(probe, quantity, time, wall));
    };
    for (int axis = 0; axis < settings_.grid.dimensions; ++axis) {
      readings[k].velocity[axis] = interpolate(axis).value_or(wall[axis]);
    }
    readings[k] = {on_body_[k].value_or(readings[k].velocity), interpolate(pressure_quantity)};
  }
  if (!std::exchange(is_narrowed_, true)) narrow(states);
  return readings;
}

void Probes::narrow(std::span<const CellState> states) const {
  probes_.cells.clear();
  auto state = states.begin();
  for (Interpolation& probe : probes_.points) {
    std::vector<bool> is_fluid;
    while (is_fluid.size() < probe.cells().size()) is_fluid.push_back(state++->label == 0);
    probe.narrow(is_fluid);
    probes_.cells.insert(probes_.cells.end(), probe.cells().begin(), probe.cells().end());
  }
}

EdgeValues Probes::edges_for(const Interpolation& probe, int quantity, double time,
                             const Vector3& wall_velocity) const {
  EdgeValues edges;
  const bool is_pressure = quantity == pressure_quantity;
  // What looks like a wall there is none.
  const auto is_near = [&](const Opening& opening) {
    return opening.is_near(probe.point(), 1.5 * settings_.grid.spacing[0]);
  };
  if (std::ranges::any_of(settings_.openings, is_near)) return edges;
  if (!is_pressure) edges.on_bodies = wall_velocity[quantity];
  for (int face = 0; face < face_count; ++face) {
    const Face& given = settings_.faces[face];
    if (given.kind == FaceKind::slip) {
      edges.faces[face] = FaceValue{quantity == axis_of(face) ? 0.0 : 1.0, 0};
    } else if ((given.kind == FaceKind::pressure) == is_pressure) {
      const Formula& value = is_pressure ? given.pressure : given.velocity[quantity];
      edges.faces[face] = FaceValue{0, value(probe.point_on(face), time)};
    }
  }
  return edges;
}

}  // namespace kernos::lbm
