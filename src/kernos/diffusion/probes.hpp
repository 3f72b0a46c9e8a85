#pragma once

#include "kernos/core/interpolation.hpp"
#include "kernos/diffusion/solver.hpp"

namespace kernos::diffusion {

// The value at fixed points, which may lie on faces or between materials. Along each axis it is
// linear from a cell's centre to its face, where the flux is continuous.
class Probes {
 public:
  Probes(Settings settings, const std::vector<Vector3>& points);

  std::vector<double> read(Solver& solver) const;

 private:
  Settings settings_;
  ProbeSet probes_;
  std::vector<Vector3> conductivities_;  // of its cells
};

}  // namespace kernos::diffusion
