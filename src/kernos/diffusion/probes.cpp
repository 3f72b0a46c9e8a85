#include "kernos/diffusion/probes.hpp"

#include "kernos/diffusion/scheme.hpp"

namespace kernos::diffusion {

Probes::Probes(Settings settings, const std::vector<Vector3>& points)
    : settings_(std::move(settings)), probes_(settings_.grid, points) {}

std::vector<double> Probes::read(Solver& solver) const {
  const double time = static_cast<double>(solver.step()) * settings_.dt;
  const std::vector<double> samples = solver.sample(probes_.cells);
  auto unread = samples.begin();
  std::vector<double> readings;
  for (const Interpolation& probe : probes_.points) {
    const std::vector<std::optional<double>> values(unread, unread + std::ssize(probe.cells()));
    unread += std::ssize(values);
    EdgeValues edges;
    for (int face = 0; face < face_count; ++face) {
      edges.faces[face] = face_value(settings_, face, probe.point_on(face), time);
    }
    readings.push_back(probe(values, edges).value_or(0));
  }
  return readings;
}

}  // namespace kernos::diffusion
