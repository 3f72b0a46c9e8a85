// The fused collide-and-stream kernel. It treats solid cells like any other, so it reads no flags;
// what they send into the fluid is replaced afterwards (bodies.hpp).
#pragma once

#include "kernos/core/errors.hpp"
#include "kernos/core/loops.hpp"
#include "kernos/lbm/cumulant.hpp"
#include "kernos/lbm/face_rules.hpp"
#include "kernos/lbm/trt.hpp"

namespace kernos::lbm {

template <class Lattice, class Real, class Collision, Phase ThisPhase, bool HasDrivenFaces>
struct StepKernel {
  Populations<Lattice, Real> populations;
  Fluid<Lattice, Real> fluid;
  Collision collision;
  FaceRules<Lattice, Real> faces;

  struct Row {
    Site site;
    int y, z;
    int interior_begin, interior_end;
  };

  KERNOS_INLINE Row row(int y, int z) const {
    const Site site = populations.row_site(y, z);
    if (!on_gpu && ThisPhase == Phase::away) populations.prefetch_row_ends(site);
    const unsigned driven = HasDrivenFaces ? faces.driven : 0;
    const auto end_cells = [&](int face) {
      return ThisPhase == Phase::away || (driven & bit_of(face)) != 0 ? 1 : 0;
    };
    const int end = populations.layout().axes[0].cells - end_cells(1);
    return {site, y, z, end_cells(0), (site.faces & driven) != 0 ? 0 : end};
  }

  template <class Where>
  KERNOS_INLINE void update(const Row& in, int x, Where /*where*/) const {
    const Site site = populations.site_in_row(in.site, x, !Where::value);
    constexpr bool may_be_driven = HasDrivenFaces && !Where::value;
    const auto before = may_be_driven
                            ? arriving(populations, faces, site, {x, in.y, in.z}, ThisPhase)
                            : populations.load(site, ThisPhase);
    const Moments<Real> state = fluid.moments(before);
    const auto after = collision(before, state);
    populations.store(site, ThisPhase, after);
    if (may_be_driven) faces.reply(site.faces, {x, in.y, in.z}, ThisPhase, after, state);
  }
};

// Steps a part of the rank's box, in local indices.
using Stepper = std::function<void(Phase, const Box&)>;

template <template <class, class> class Model, bool HasDrivenFaces, class Lattice, class Real>
Stepper stepper_for(const Settings& settings, const Populations<Lattice, Real>& populations,
                    const FaceRules<Lattice, Real>& faces) {
  using Collision = Model<Lattice, Real>;
  const Fluid<Lattice, Real> fluid(settings, Units(settings));
  const Collision collision(settings, fluid);
  const StepKernel<Lattice, Real, Collision, Phase::home, HasDrivenFaces> home{populations, fluid,
                                                                               collision, faces};
  const StepKernel<Lattice, Real, Collision, Phase::away, HasDrivenFaces> away{populations, fluid,
                                                                               collision, faces};
  return [home, away](Phase phase, const Box& part) {
    static const std::string label = "kernos::lbm::step";
    // Smaller blocks fill a multiprocessor better when each thread needs many registers.
    constexpr GpuTile tile = Lattice::size > 19 ? GpuTile{128, 128} : GpuTile{};
    phase == Phase::home ? sweep_part(label, part, home, tile)
                         : sweep_part(label, part, away, tile);
  };
}

// Only plain TRT gets a kernel without faces; each one more is slow to compile.
template <class Lattice, class Real>
Stepper make_stepper(const Settings& settings, const Populations<Lattice, Real>& populations,
                     const FaceRules<Lattice, Real>& faces) {
  if (settings.collision == CollisionKind::cumulant) {
    if constexpr (Lattice::size == 19) {
      throw InputError("the cumulant collision needs D2Q9 or D3Q27");
    } else {
      return stepper_for<Cumulant, true>(settings, populations, faces);
    }
  }
  if (settings.smagorinsky > 0) return stepper_for<EddyTrt, true>(settings, populations, faces);
  return faces.driven != 0 ? stepper_for<Trt, true>(settings, populations, faces)
                           : stepper_for<Trt, false>(settings, populations, faces);
}

}  // namespace kernos::lbm
