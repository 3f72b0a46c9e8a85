// Chooses the kernels that step a flow. Each combination here is compiled, so it has as few as it
// can.
#pragma once

#include "kernos/core/errors.hpp"
#include "kernos/lbm/collisions/cumulant.hpp"
#include "kernos/lbm/collisions/trt.hpp"
#include "kernos/lbm/steps/paired_steps.hpp"
#include "kernos/lbm/steps/row_steps.hpp"
#include "kernos/lbm/steps/small_steps.hpp"
#include "kernos/lbm/steps/sparse_step.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
struct StepperChoice {
  const Settings& settings;
  const Links& links;
  const FlowView<Lattice, Real>& flow;
  const BounceBack<Lattice, Real>& bounce_back;
  const SparseTables& tables;

  Stepper make() const {
    if (settings.is_sparse && !settings.allows_sparse())
      throw InputError("the sparse layout does not suit these settings");
    if (settings.collision == CollisionKind::cumulant) {
      if constexpr (Lattice::size == 19) {
        throw InputError("the cumulant collision needs D2Q9 or D3Q27");
      } else {
        if (!settings.has_fluid_fields()) return uniform_cumulant();
        const auto by_cell = rule<Cumulant, Properties::by_cell>();
        return settings.is_sparse ? sparse_stepper(flow, tables, callable(by_cell))
                                  : dense(by_cell);
      }
    }
    if (settings.has_fluid_fields()) return any_path<false>(rule<LocalTrt, Properties::by_cell>());
    if (settings.smagorinsky > 0 || settings.viscosity_law)
      return any_path<true>(rule<LocalTrt, Properties::uniform>());
    return any_path<true>(rule<Trt, Properties::uniform>());
  }

 private:
  template <template <class, class> class Collision, Properties Kind>
  auto rule() const {
    return CellRule<Lattice, Real, Collision<Lattice, Real>, Kind>{
        flow.fluid, {settings, flow.fluid}, flow.fluid_fields};
  }

  // D3Q27 stores moments, unless the precision is half.
  Stepper uniform_cumulant() const {
    if constexpr (Lattice::dimensions == 2) {
      return dense(rule<Cumulant, Properties::uniform>());
    } else if constexpr (std::is_same_v<Real, float>) {
      return of_width<Width::half, true>(rule<Cumulant, Properties::uniform>());
    } else {
      throw std::logic_error("these settings store moments");
    }
  }

  // A GPU's kernels hold the rule itself.
  template <class Rule>
  static auto callable(const Rule& rule) {
    return std::conditional_t<on_gpu, Rule, CpuRule<Lattice, Real>>(rule);
  }

  // The commonest rules get more kernels on a GPU, with fewer registers where no face is driven.
  template <bool IsTuned, class Rule>
  Stepper any_path(const Rule& rule) const {
    if (settings.is_sparse) return sparse_stepper(flow, tables, callable(rule));
    Stepper stepper = dense(rule);
    if constexpr (on_gpu) {
      if (IsTuned && flow.faces.driven == 0) stepper = dense<!IsTuned>(rule);
      if constexpr (Lattice::size <= 19) {
        if (settings.precision != Precision::float16 && !settings.force_varies_in_time()) {
          stepper.pair = flow.faces.driven == 0
                             ? paired_steps<!IsTuned>(settings, links, flow, rule)
                             : paired_steps<true>(settings, links, flow, rule);
        }
      }
      stepper.many = small_steps(settings, flow, bounce_back, rule);
    }
    return stepper;
  }

  template <bool HasDrivenFaces = true, class Rule>
  Stepper dense(const Rule& rule) const {
    if constexpr (std::is_same_v<Real, float>) {
      if (settings.precision == Precision::float16)
        return of_width<Width::half, HasDrivenFaces>(rule);
    }
    return of_width<Width::full, HasDrivenFaces>(rule);
  }

  template <Width Known, bool HasDrivenFaces, class Rule>
  Stepper of_width(const Rule& rule) const {
    if constexpr (on_gpu) {
      return gpu_stepper<Known, HasDrivenFaces>(settings, flow, rule);
    } else {
      return cpu_stepper<Known>(settings, flow, bounce_back, callable(rule));
    }
  }
};

}  // namespace kernos::lbm
