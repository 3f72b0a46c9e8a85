// The fused collide-and-stream kernel. It treats solid cells like any other, so it reads no flags;
// what they send into the fluid is replaced afterwards (bodies.hpp).
#pragma once

#include "kernos/core/loops.hpp"
#include "kernos/lbm/face_rules.hpp"

namespace kernos::lbm {

template <class Lattice, class Real, Phase ThisPhase, bool HasDrivenFaces>
struct StepKernel {
  Populations<Lattice, Real> populations;
  Collision<Lattice, Real> collision;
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
    const Moments<Real> state = collision.moments(before);
    const auto after = collision(before, state);
    populations.store(site, ThisPhase, after);
    if (may_be_driven) faces.reply(site.faces, {x, in.y, in.z}, ThisPhase, after, state);
  }
};

template <Phase ThisPhase, class Lattice, class Real>
void collide_and_stream(const Populations<Lattice, Real>& populations,
                        const Collision<Lattice, Real>& collision,
                        const FaceRules<Lattice, Real>& faces) {
  static const std::string label = "kernos::lbm::step";
  const Extents extents = populations.layout().extents();
  if (faces.driven != 0) {
    sweep(label, extents,
          StepKernel<Lattice, Real, ThisPhase, true>{populations, collision, faces});
  } else {
    sweep(label, extents,
          StepKernel<Lattice, Real, ThisPhase, false>{populations, collision, faces});
  }
}

}  // namespace kernos::lbm
