// What an explicit step does to one cell. Every kernel that steps goes through it, and so gives the
// same bits.
#pragma once

#include "kernos/diffusion/steps/stencil_table.hpp"

namespace kernos::diffusion {

// What a kernel adds to the exchange between cells. Each includes the one before.
enum class Terms { none, faces, sources };

template <class Real>
struct StepRule {
  ModelView<Real> model;
  Stencil<Real> uniform;
  Real dt;
  bool has_sources;  // or decay

  StepRule(const ModelView<Real>& view, double time_step, bool has_sources_or_decay)
      : model(view),
        uniform{view.medium.uniform_exchanges, view.medium.uniform.inverse_capacity,
                view.medium.uniform.decay},
        dt(static_cast<Real>(time_step)),
        has_sources(has_sources_or_decay) {}

  // Calls run.template operator()<terms>().
  template <class Run>
  auto with_fewest_terms(const Run& run) const {
    if (has_sources) return run.template operator()<Terms::sources>();
    if (model.faces.driven != 0) return run.template operator()<Terms::faces>();
    return run.template operator()<Terms::none>();
  }

  // For a driven face that the cell touches; the faces come in their order.
  KERNOS_INLINE Real add_face_gain(Real gain, const Site& site, int face, Real value) const {
    return add_face_gain(gain, model.on_face(site, face), model.faces.feedback[face], value);
  }
  KERNOS_INLINE static Real add_face_gain(Real gain, FaceCell<Real> outside, Real feedback,
                                          Real value) {
    return multiply_add(outside.rate, multiply_add(-feedback, value, outside.given), gain);
  }

  template <bool WithSources, Storage Known>
  KERNOS_INLINE Real stepped(const Stencil<Real>& stencil, std::int64_t offset, Real value,
                             const std::array<Real, face_count>& neighbours, Real gain) const {
    const Real source = WithSources ? model.source(model.medium.template place<Known>(offset)) : 0;
    return stepped_by<WithSources>(stencil, source, value, neighbours, gain);
  }

  template <bool WithSources>
  KERNOS_INLINE Real stepped_by(const Stencil<Real>& stencil, Real source, Real value,
                                const std::array<Real, face_count>& neighbours, Real gain) const {
    unroll<face_count>([&](auto face) {
      gain = multiply_add(stencil.exchanges[face], neighbours[face] - value, gain);
    });
    if constexpr (WithSources) {
      const Real rate = multiply_add(stencil.inverse_capacity, gain + source,
                                     -stencil.decay * (value + model.datum));
      return multiply_add(dt, rate, value);
    } else {
      return multiply_add(dt * stencil.inverse_capacity, gain, value);
    }
  }
};

}  // namespace kernos::diffusion
