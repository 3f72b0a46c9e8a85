// Defines make_stepper, for the files that compile it.
#pragma once

#include "kernos/core/errors.hpp"
#include "kernos/lbm/collisions/cumulant.hpp"
#include "kernos/lbm/collisions/trt.hpp"
#include "kernos/lbm/steps/small_steps.hpp"
#include "kernos/lbm/steps/stepper.hpp"
#include "kernos/lbm/steps/wave_steps.hpp"

namespace kernos::lbm {
namespace detail {

template <template <class, class> class Model, class Lattice, class Real>
auto rule_of(const Settings& settings, const FlowView<Lattice, Real>& flow) {
  return CellRule<Lattice, Real, Model<Lattice, Real>>{
      flow.fluid, {settings, flow.fluid}, flow.faces};
}

template <Width Known, bool HasDrivenFaces, class Lattice, class Real, class Collision>
Stepper stepper_of_width(const Settings& settings, const Populations<Lattice, Real>& populations,
                         const CellRule<Lattice, Real, Collision>& rule) {
  const StepKernel<Lattice, Real, Collision, Known, Phase::even, HasDrivenFaces> even{populations,
                                                                                      rule};
  const StepKernel<Lattice, Real, Collision, Known, Phase::odd, HasDrivenFaces> odd{populations,
                                                                                    rule};
  const auto step_all = [even, odd](std::vector<Box> parts) {
    return [even, odd, parts = std::move(parts)](Phase phase) {
      static const std::string label = "kernos::lbm::step";
      // Smaller blocks fill a multiprocessor better when each thread needs many registers.
      constexpr GpuTile tile =
          Lattice::size > 19 || Known == Width::half ? GpuTile{128, 128} : GpuTile{};
      for (const Box& part : parts) {
        phase == Phase::even ? sweep_part(label, part, even, tile)
                             : sweep_part(label, part, odd, tile);
      }
    };
  };
  const Zones zones = zones_of(populations.layout().extents(), settings.grid.sides_with_ghosts());
  Stepper stepper{step_all(zones.rim), step_all({zones.core})};
  if constexpr (!on_gpu) {
    if (settings.bodies.empty()) {
      stepper.many =
          WaveSteps<decltype(even), decltype(odd)>{even, odd, settings.grid.sides_with_ghosts(),
                                                   Lattice::size * sizeof(Stored<Real, Known>)};
    }
  }
  return stepper;
}

template <bool HasDrivenFaces, class Lattice, class Real, class Collision>
Stepper dense_stepper(const Settings& settings, const Populations<Lattice, Real>& populations,
                      const CellRule<Lattice, Real, Collision>& rule) {
  if constexpr (std::is_same_v<Real, float>) {
    if (settings.precision == Precision::float16)
      return stepper_of_width<Width::half, HasDrivenFaces>(settings, populations, rule);
  }
  return stepper_of_width<Width::full, HasDrivenFaces>(settings, populations, rule);
}

template <class Lattice, class Real, class Collision>
Stepper sparse_stepper(const FlowView<Lattice, Real>& flow, const SparseTables& tables,
                       const CellRule<Lattice, Real, Collision>& rule) {
  static const std::string label = "kernos::lbm::sparse_step";
  const SparseKernel<Lattice, Real, Collision, Phase::even> even{flow.sparse, rule};
  const SparseKernel<Lattice, Real, Collision, Phase::odd> odd{flow.sparse, rule};
  const auto step_rim = [flow, rule, rim = tables.rim](Phase phase) {
    for_each_index(label, std::ssize(rim),
                   SparseRimKernel<Lattice, Real, Collision>{
                       flow.sparse, rule, flow.populations.layout(), rim.data(), phase});
  };
  return {step_rim, [even, odd, all = Extents{static_cast<int>(tables.count), 1, 1}](Phase phase) {
            constexpr GpuTile tile{64, 64};
            phase == Phase::even ? sweep(label, all, even, tile) : sweep(label, all, odd, tile);
          }};
}

template <class Lattice, class Real, class Collision>
Stepper::Many small_stepper(const Settings& settings, const BounceBack<Lattice, Real>& bounce_back,
                            const Populations<Lattice, Real>& populations,
                            const CellRule<Lattice, Real, Collision>& rule) {
  using Steps = SmallSteps<Lattice, Real, Collision>;
  if (!Steps::suits(settings.grid) || settings.precision == Precision::float16) return {};
  const Array<unsigned> arrivals = allocate_zeros<unsigned>("kernos::lbm::arrivals", 1);
  return [arrivals,
          steps = Steps{{populations, rule}, {populations, rule}, bounce_back, arrivals.data()}](
             Phase first, int count, const Stepper::Share& /*alone*/) mutable {
    steps.run(first, count);
  };
}

}  // namespace detail

// Only plain TRT gets the special kernels; each one more is slow to compile.
template <class Lattice, class Real>
Stepper make_stepper(const Settings& settings, const FlowView<Lattice, Real>& flow,
                     const BounceBack<Lattice, Real>& bounce_back, const SparseTables& tables) {
  using namespace detail;
  if (settings.is_sparse && !settings.allows_sparse())
    throw InputError("the sparse layout does not suit these settings");
  if (settings.collision == CollisionKind::cumulant) {
    if constexpr (Lattice::size == 19) {
      throw InputError("the cumulant collision needs D2Q9 or D3Q27");
    } else {
      return dense_stepper<true>(settings, flow.populations, rule_of<Cumulant>(settings, flow));
    }
  }
  if (settings.smagorinsky > 0)
    return dense_stepper<true>(settings, flow.populations, rule_of<EddyTrt>(settings, flow));
  const auto rule = rule_of<Trt>(settings, flow);
  if (settings.is_sparse) return sparse_stepper(flow, tables, rule);
  Stepper stepper = flow.faces.driven != 0 ? dense_stepper<true>(settings, flow.populations, rule)
                                           : dense_stepper<false>(settings, flow.populations, rule);
  if constexpr (on_gpu) stepper.many = small_stepper(settings, bounce_back, flow.populations, rule);
  return stepper;
}

}  // namespace kernos::lbm
