// The flow that carries a field, for any method.
#pragma once

#include "kernos/diffusion/advection/live_flow.hpp"

namespace kernos::diffusion {

template <class Real>
class CarryingFlow {
 public:
  // Without advection it is empty, and so is each flux that it gives.
  CarryingFlow(const Settings& settings, const Model<Real>& model);

  const Flow<Real>& flow() const { return flow_; }

  const std::optional<LiveRates<Real>>& live() const { return live_; }

  // Good until the next one is made. All ranks call it.
  UpwindFlux<Real> upwind_of(const Real* field) const;

  // Adds what passes the faces and the openings.
  void measure(const Real* field, Measurement& result) const;

 private:
  const Settings& settings_;
  const Model<Real>& model_;
  Flow<Real> flow_;
  std::optional<LiveRates<Real>> live_;
  Exchange slope_halo_;
  Array<Real> slopes_;
};

extern template class CarryingFlow<float>;
extern template class CarryingFlow<double>;

}  // namespace kernos::diffusion
