// A GPU's fused collide-and-stream kernel for the dense layout. It treats solid cells like any
// other, so it reads no flags; what they send into the fluid is replaced afterwards (bodies.hpp).
#pragma once

#include "kernos/device/loops.hpp"
#include "kernos/lbm/steps/cell_rule.hpp"
#include "kernos/lbm/steps/stepper.hpp"

namespace kernos::lbm {

template <class Lattice, class Real, class Rule, Width Known, Phase ThisPhase, bool HasDrivenFaces>
struct StepKernel {
  Populations<Lattice, Real> populations;
  Rule rule;
  FaceRules<Lattice, Real> faces;

  struct Row {
    Site site;
    int y, z;
  };

  KERNOS_INLINE Row row(int y, int z) const { return {populations.row_site(y, z), y, z}; }

  KERNOS_INLINE void update(const Row& in, int x, Anywhere /*where*/) const {
    const Site site = populations.site_in_row(in.site, x, true);
    if constexpr (Known == Width::half) {
      // Loads of 16 bits keep too few bytes in flight. So of the 64 threads that share a line in
      // each array, one fetches it for the cells that will start when these have ended.
      constexpr Offset lead = 196'608;
      if (x % 64 < Lattice::size) populations.slots().prefetch_half(x % 64, site.cell + lead);
    }
    auto f = populations.template load<Known>(site, ThisPhase);
    const auto store = [&](const auto& collided) {
      populations.template store<Known>(site, ThisPhase, collided);
    };
    if constexpr (HasDrivenFaces) {
      apply_with_faces<Known>(rule, faces, f, {site.cell, {x, in.y, in.z}, site.faces}, ThisPhase,
                              store);
    } else {
      rule.apply(f, site.cell);
      store(f);
    }
  }
};

template <Width Known, bool HasDrivenFaces, class Lattice, class Real, class Rule>
Stepper gpu_stepper(const Settings& settings, const FlowView<Lattice, Real>& flow,
                    const Rule& rule) {
  const StepKernel<Lattice, Real, Rule, Known, Phase::even, HasDrivenFaces> even{flow.populations,
                                                                                 rule, flow.faces};
  const StepKernel<Lattice, Real, Rule, Known, Phase::odd, HasDrivenFaces> odd{flow.populations,
                                                                               rule, flow.faces};
  // Smaller blocks fill a multiprocessor better when each thread needs many registers.
  constexpr GpuTile tile =
      Lattice::size > 19 || Known == Width::half ? GpuTile{128, 128} : GpuTile{};
  return stepper_by_zones(settings.grid, even, odd, tile);
}

}  // namespace kernos::lbm
