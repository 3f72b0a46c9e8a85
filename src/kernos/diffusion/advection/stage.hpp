// One of the two Euler steps of Heun's method, and its plain kernel.
#pragma once

#include "kernos/diffusion/advection/upwind.hpp"
#include "kernos/diffusion/steps/step_rule.hpp"

namespace kernos::diffusion {

template <class Real>
struct Stage {
  UpwindFlux<Real> upwind;
  StepRule<Real> rule;
  const Real* start;  // the field before the first stage
  Real* target;
  Real weight;  // of the start: 0 in the first stage, and 1 in the second, which takes the mean

  // Adding 0 turns -0 into 0, the one way in which the kernels could differ.
  KERNOS_INLINE Real result(Real at_start, Real diffused, Real carried) const {
    const Real stepped = multiply_add(rule.dt, carried, diffused);
    return multiply_add(multiply_add(weight, at_start, stepped), 1 - weight / 2, Real{0});
  }

  KERNOS_INLINE void operator()(const Site& site) const {
    std::array<Real, face_count> neighbours{};
    const Real value = upwind.field[site.offset];
    Real gain = 0;
    unroll<face_count>([&](auto face) {
      neighbours[face] = upwind.field[site.beyond(face)];
      if ((site.faces & rule.model.faces.driven & bit_of(face)) != 0)
        gain = rule.add_face_gain(gain, site, face, value);
    });
    const Real diffused = rule.template stepped<true, Storage::any>(
        stencil_of(rule.model.medium, site), site.offset, value, neighbours, gain);
    const bool is_fluid = rule.model.medium.place(site.offset).label == 0;
    target[site.offset] = result(start[site.offset], diffused, is_fluid ? upwind.gain(site) : 0);
  }
};

}  // namespace kernos::diffusion
