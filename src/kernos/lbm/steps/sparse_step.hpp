// The collide-and-stream kernels of the sparse layout.
#pragma once

#include "kernos/lbm/steps/sparse_run.hpp"
#include "kernos/lbm/steps/stepper.hpp"

namespace kernos::lbm {

// A GPU's, over the numbers of the fluid cells, but for those that are stepped apart.
template <class Lattice, class Real, class Rule, Phase ThisPhase>
struct SparseKernel {
  SparsePopulations<Lattice, Real> populations;
  Rule rule;

  struct Row {};
  KERNOS_INLINE Row row(int /*y*/, int /*z*/) const { return {}; }

  template <class Where>
  KERNOS_INLINE void update(const Row& /*in*/, int number, Where /*where*/) const {
    populations.prefetch_tables(number, ThisPhase);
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
    const std::array<int, 3> index = layout.local(layout.cell_at(offsets[k]));
    const CellPosition at{number, index, faces_at(layout, index)};
    const auto cell = populations.cell(number, phase);
    apply_with_faces<Width::full>(rule, faces, populations.load(cell), at, phase,
                                  [&](const auto& f) { populations.store(cell, f); });
  }
};

template <class Lattice, class Real, class Rule>
Stepper sparse_stepper(const FlowView<Lattice, Real>& flow, const SparseTables& tables,
                       const Rule& rule) {
  static const std::string label = "kernos::lbm::sparse_step";
  const auto step_rim = [flow, rule, rim = tables.rim](Phase phase) {
    for_each_index(
        label, std::ssize(rim),
        SparseRimKernel<Lattice, Real, Rule>{flow.sparse, rule, flow.faces,
                                             flow.populations.layout(), rim.data(), phase});
  };
  return {step_rim, [populations = flow.sparse, rule](Phase phase) {
            if constexpr (on_gpu) {
              const auto step = [&]<Phase ThisPhase>() {
                sweep(label, {static_cast<int>(populations.count), 1, 1},
                      SparseKernel<Lattice, Real, Rule, ThisPhase>{populations, rule}, {64, 64});
              };
              phase == Phase::even ? step.template operator()<Phase::even>()
                                   : step.template operator()<Phase::odd>();
            } else {
              detail::launch_cpu_shares(
                  label, populations.count, [&](std::int64_t begin, std::int64_t end) {
                    SparseRun<Lattice, Real>(populations, phase).step(begin, end, rule);
                  });
            }
          }};
}

}  // namespace kernos::lbm
