#pragma once

#include "kernos/core/interpolation.hpp"
#include "kernos/diffusion/solver.hpp"

namespace kernos::diffusion {

// The value at fixed points, which may lie on faces.
class Probes {
 public:
  Probes(Settings settings, const std::vector<Vector3>& points);

  std::vector<double> read(Solver& solver) const;

 private:
  Settings settings_;
  ProbeSet probes_;
};

}  // namespace kernos::diffusion
