// The collide-and-stream kernels of the sparse layout.
#pragma once

#include "kernos/lbm/steps/cell_rule.hpp"
#include "kernos/lbm/steps/stepper.hpp"

namespace kernos::lbm {

// Over the numbers of the fluid cells, but for those that are stepped apart.
template <class Lattice, class Real, class Rule, Phase ThisPhase>
struct SparseKernel {
  SparsePopulations<Lattice, Real> populations;
  Rule rule;

  struct Row {};
  KERNOS_INLINE Row row(int /*y*/, int /*z*/) const { return {}; }

  template <class Where>
  KERNOS_INLINE void update(const Row& /*in*/, int number, Where /*where*/) const {
    if constexpr (on_gpu) populations.prefetch_tables(number, ThisPhase);
    const auto cell = populations.cell(number, ThisPhase);
    if (cell.links.has(CellLinks::apart)) return;
    auto f = populations.load(cell);
    rule.apply(f, number);
    populations.store(cell, f);
  }
};

// Over a list of dense offsets.
template <class Lattice, class Real, class Rule>
struct SparseRimKernel {
  SparsePopulations<Lattice, Real> populations;
  Rule rule;
  FaceRules<Lattice, Real> faces;
  Layout layout;
  const std::uint32_t* offsets;
  Phase phase;

  KERNOS_INLINE void operator()(std::int64_t k) const {
    const std::uint32_t number = populations.index.number(offsets[k]);
    CellPosition at{number, layout.local(layout.cell_at(offsets[k])), 0};
    unroll<Lattice::dimensions>(
        [&](auto axis) { at.faces |= layout.axes[axis].faces_at(at.index[axis]); });
    const auto cell = populations.cell(number, phase);
    apply_with_faces<Width::full>(rule, faces, populations.load(cell), at, phase,
                                  [&](const auto& f) { populations.store(cell, f); });
  }
};

template <class Lattice, class Real, class Rule>
Stepper sparse_stepper(const FlowView<Lattice, Real>& flow, const SparseTables& tables,
                       const Rule& rule) {
  static const std::string label = "kernos::lbm::sparse_step";
  const SparseKernel<Lattice, Real, Rule, Phase::even> even{flow.sparse, rule};
  const SparseKernel<Lattice, Real, Rule, Phase::odd> odd{flow.sparse, rule};
  const auto step_rim = [flow, rule, rim = tables.rim](Phase phase) {
    for_each_index(
        label, std::ssize(rim),
        SparseRimKernel<Lattice, Real, Rule>{flow.sparse, rule, flow.faces,
                                             flow.populations.layout(), rim.data(), phase});
  };
  return {step_rim, [even, odd, all = Extents{static_cast<int>(tables.count), 1, 1}](Phase phase) {
            constexpr GpuTile tile{64, 64};
            phase == Phase::even ? sweep(label, all, even, tile) : sweep(label, all, odd, tile);
          }};
}

}  // namespace kernos::lbm
