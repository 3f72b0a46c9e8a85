#pragma once

#include "kernos/core/interpolation.hpp"
#include "kernos/diffusion/solver.hpp"

namespace kernos::diffusion {

// The value at fixed points, which may lie on faces or between materials. Along each axis it is
// linear from a cell's centre to its face, where the flux is continuous. Beside listed cells it
// follows the gradient of the nearest node of its own material.
class Probes {
 public:
  // A point without a label has that of its cell.
  Probes(Settings settings, const std::vector<Vector3>& points,
         const std::vector<int>& labels = {});

  std::vector<double> read(Solver& solver) const;

 private:
  Settings settings_;
  ProbeSet probes_;
  std::vector<Vector3> conductivities_;  // of its cells
  std::vector<Spot> spots_;              // likewise, if any cells are listed
};

}  // namespace kernos::diffusion
