#pragma once

#include "kernos/core/interpolation.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

struct ProbeReading {
  Vector3 velocity{};
  std::optional<double> pressure;  // none inside a body
};

// The flow at fixed points, which may lie on faces and walls.
class Probes {
 public:
  Probes(Settings settings, const std::vector<Vector3>& points);

  std::vector<ProbeReading> read(Sampler& solver) const;

 private:
  // Quantities 0 to 2 are the velocity's components, and 3 is the pressure.
  EdgeValues edges_for(const Interpolation& probe, int quantity, double time,
                       const Vector3& wall_velocity) const;

  void narrow(std::span<const CellState> states) const;

  Settings settings_;
  mutable ProbeSet probes_;  // the first reading tells which cells the others need
  mutable bool is_narrowed_ = false;
  std::vector<std::optional<Vector3>> on_body_;  // the body's velocity there
};

}  // namespace kernos::lbm
