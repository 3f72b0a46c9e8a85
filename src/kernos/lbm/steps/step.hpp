// The fused collide-and-stream kernels.
#pragma once

#include "kernos/device/loops.hpp"
#include "kernos/lbm/boundaries/face_rules.hpp"
#include "kernos/lbm/steps/vector_run.hpp"
#include "kernos/lbm/storage/sparse_populations.hpp"

namespace kernos::lbm {

// What happens in a cell between loading and storing.
template <class Lattice, class Real, class Collision>
struct CellRule {
  Fluid<Lattice, Real> fluid;
  Collision collision;
  FaceRules<Lattice, Real> faces;

  // `touched` is ignored unless the cell may be on a driven face.
  template <bool MayBeDriven, Width Known, class Store>
  KERNOS_INLINE void apply(Distribution<Lattice, Real> f, unsigned touched,
                           const std::array<int, 3>& at, Phase phase, const Store& store) const {
    if (MayBeDriven) faces.take_incoming(f, touched, at, phase, Known == Width::half);
    const Moments<Real> state = fluid.moments(f);
    const auto collided = collision(f, state);
    store(collided);
    if (MayBeDriven) faces.set_incoming(touched, at, phase, collided, state);
  }
};

// It treats solid cells like any other, so it reads no flags; what they send into the fluid is
// replaced afterwards (bodies.hpp).
template <class Lattice, class Real, class Collision, Width Known, Phase ThisPhase,
          bool HasDrivenFaces>
struct StepKernel {
  Populations<Lattice, Real> populations;
  CellRule<Lattice, Real, Collision> rule;

  struct Row {
    Site site;
    int y, z;
    int interior_begin, interior_end;
  };

  KERNOS_INLINE Row row(int y, int z) const {
    const Site site = populations.row_site(y, z);
    if (!on_gpu && ThisPhase == Phase::odd) populations.template prefetch_row_ends<Known>(site);
    if (!on_gpu && HasDrivenFaces) rule.faces.prefetch_row_ends(y, z);
    const unsigned driven = HasDrivenFaces ? rule.faces.driven : 0;
    const auto end_cells = [&](int face) { return (driven & bit_of(face)) != 0 ? 1 : 0; };
    const int end = populations.layout().axes[0].cells - end_cells(1);
    return {site, y, z, end_cells(0), (site.faces & driven) != 0 ? 0 : end};
  }

  void update_run(const Row& in, int begin, int end) const {
    VectorRun<Lattice, Real, Known, ThisPhase>(populations, in.site).step(begin, end, rule);
  }

  KERNOS_INLINE void update(const Row& in, int x, Anywhere /*where*/) const {
    const Site site = populations.site_in_row(in.site, x, true);
    if constexpr (on_gpu && Known == Width::half) {
      // Loads of 16 bits keep too few bytes in flight. So of the 64 threads that share a line in
      // each array, one fetches it for the cells that will start when these have ended.
      constexpr Offset lead = 196'608;
      if (x % 64 < Lattice::size) populations.slots().prefetch_half(x % 64, site.cell + lead);
    }
    rule.template apply<HasDrivenFaces, Known>(
        populations.template load<Known>(site, ThisPhase), site.faces, {x, in.y, in.z}, ThisPhase,
        [&](const auto& f) { populations.template store<Known>(site, ThisPhase, f); });
  }
};

// Over the numbers of the fluid cells, but for those that are stepped apart.
template <class Lattice, class Real, class Collision, Phase ThisPhase>
struct SparseKernel {
  SparsePopulations<Lattice, Real> populations;
  CellRule<Lattice, Real, Collision> rule;

  struct Row {};
  KERNOS_INLINE Row row(int /*y*/, int /*z*/) const { return {}; }

  template <class Where>
  KERNOS_INLINE void update(const Row& /*in*/, int number, Where /*where*/) const {
    if constexpr (on_gpu) populations.prefetch_tables(number, ThisPhase);
    const auto cell = populations.cell(number, ThisPhase);
    if (cell.links.has(CellLinks::apart)) return;
    rule.template apply<false, Width::full>(populations.load(cell), 0, {}, ThisPhase,
                                            [&](const auto& f) { populations.store(cell, f); });
  }
};

// Over a list of dense offsets.
template <class Lattice, class Real, class Collision>
struct SparseRimKernel {
  SparsePopulations<Lattice, Real> populations;
  CellRule<Lattice, Real, Collision> rule;
  Layout layout;
  const std::uint32_t* offsets;
  Phase phase;

  KERNOS_INLINE void operator()(std::int64_t k) const {
    const std::array<int, 3> at = layout.local(layout.cell_at(offsets[k]));
    unsigned touched = 0;
    unroll<Lattice::dimensions>(
        [&](auto axis) { touched |= layout.axes[axis].faces_at(at[axis]); });
    const auto cell = populations.cell(populations.index.number(offsets[k]), phase);
    rule.template apply<true, Width::full>(populations.load(cell), touched, at, phase,
                                           [&](const auto& f) { populations.store(cell, f); });
  }
};

}  // namespace kernos::lbm
