// One cell's step: a velocity-based lattice Boltzmann flow and the conservative Allen-Cahn equation
// (Fakhari, Mitchell, Leonardi and Bolster, 2017), both written as flows along the links.
//
// A link's flow is the population that leaves along it less the one that comes back. The terms in
// the density's gradient are part of it: a population is partly reflected where the density
// changes, as sound is. That adds no energy at any ratio, and no pressure level matters. Tension
// and weight act on the same links as the pressure, and so balance it exactly.
#pragma once

#include "kernos/lbm/collisions/smagorinsky.hpp"
#include "kernos/lbm/two_fluids/ways.hpp"

namespace kernos::two_fluids {

// From a cell to the link's far end.
template <class Real>
struct LinkFlow {
  Real volume = 0;
  Real excess = 0;      // of the heavy fluid, over the cell's own fraction of that volume
  Real far_excess = 0;  // the same for the flow from the far end

  KERNOS_INLINE LinkFlow reversed() const { return {-volume, far_excess, excess}; }
};

template <class Real>
struct LinkSums {
  Real volume = 0;
  Real excess = 0;
  Vector<Real> velocity{};
  lbm::Stress<Real> flux{};
  Vector<Real> carried{};  // the excess, times the velocity at the link's other end

  // Those along a way and against it.
  template <class AWay>
  KERNOS_INLINE void add_volumes(const AWay& way, Real forth, Real back) {
    volume += forth + back;
    way.spread(forth - back, velocity);
    way.spread(forth + back, flux);
  }

  template <int Dimensions>
  KERNOS_INLINE void add_excess(Real more, const Vector<Real>& other_velocity) {
    excess += more;
    unroll<Dimensions>(
        [&](auto k) { carried[k] = multiply_add(more, other_velocity[k], carried[k]); });
  }
};

template <int Dimensions, class Real>
struct Rule {
  Real light;                             // its density
  Real light_viscosity, heavy_viscosity;  // dynamic
  Real tension;
  Real mobility;
  Vector<Real> acceleration;  // with gravity
  Vector<Real> head;          // the first fluid's weight, which the pressure leaves out
  lbm::Smagorinsky<Real> eddies;
  // Both are 1, but for the start. The fluids are held in place then, and a drag stills the sound.
  Real pace = 1, kept_speed = 1;

  KERNOS_INLINE Real density(Real fraction) const {
    return at_least(light, multiply_add(1 - light, fraction, light));
  }

  // How much of the heavy fluid a cell holds when it is full, at that pressure.
  KERNOS_INLINE static Real capacity(Real pressure) {
    return multiply_add(Real{3}, pressure, Real{1});
  }

  // `IsPure` promises that both cells hold one fluid alone. That saves work, and changes no bit.
  template <bool IsPure = false, class AWay>
  KERNOS_INLINE LinkFlow<Real> flow(const AWay& way, const Cell<Real>& own,
                                    const Contour<Real>& here, const Cell<Real>& other,
                                    const Contour<Real>& there) const {
    const Real gain = other.fraction - own.fraction;
    const Real own_density = density(own.fraction);
    const Real other_density = IsPure ? own_density : density(other.fraction);
    const Real own_speed = way.along(own.velocity);
    const Real other_speed = way.along(other.velocity);
    Real push = (own.pressure - other.pressure) - way.along(head);
    if constexpr (!IsPure)
      push = multiply_add(tension / 2 * gain, here.curvature + there.curvature, push);
    push =
        multiply_add(own_density, multiply_add(Real{1.5}, way.along(own.stress), own_speed), push);
    push = multiply_add(other_density,
                        multiply_add(Real{-1.5}, way.along(other.stress), other_speed), push);
    // What the flow carries along is per unit of mass, and passes whole.
    const Real passing =
        way.along(acceleration) / 2 + (convected(own, own_speed) - convected(other, other_speed));
    const Real volume =
        6 * way.weight * multiply_add(push, reciprocal(own_density + other_density), passing);
    if constexpr (IsPure) return {volume};

    // This is 0 on the exact profile, at any slant. A fast flow needs more of it to keep the
    // fraction between 0 and 1.
    const Real slope = quarter_tanh(way.along(here.normal) + way.along(there.normal));
    const Real mixed =
        multiply_add(other.fraction, multiply_add(Real{-2}, own.fraction, Real{1}), own.fraction);
    const Real sharpening = multiply_add(slope, mixed, -gain);
    const Real rate =
        at_least(6 * way.weight * mobility, static_cast<Real>(1.3) * std::abs(volume));
    const Real central = volume / 2 * gain;
    return {volume, multiply_add(rate, sharpening, central),
            multiply_add(-rate, sharpening, central)};
  }

  KERNOS_INLINE Cell<Real> next(const Cell<Real>& own, const Contour<Real>& here,
                                const LinkSums<Real>& sums) const {
    const Real old_density = density(own.fraction);
    Cell<Real> cell{};
    cell.pressure = multiply_add(old_density * (Real{-1} / 3), sums.volume, own.pressure);
    // What only compresses the heavy fluid leaves its fraction alone.
    const Real loss = multiply_add(own.fraction * (1 - old_density), sums.volume, sums.excess);
    const Real change = -pace * loss * reciprocal(capacity(cell.pressure));
    cell.fraction = own.fraction + change;
    // Half a step ahead, or capillary waves would grow where the viscosity is low.
    cell.distance = distance_of(multiply_add(Real{0.5}, change, cell.fraction));

    const Real new_density = density(cell.fraction);
    const Real per_density = reciprocal(new_density);
    Vector<Real> streamed{};
    unroll<Dimensions>([&](auto k) {
      streamed[k] = sums.velocity[k] - own.velocity[k];
      // Momentum goes with the mass, so that a gas does not brake the drop that enters its cells.
      const Real carried = multiply_add(-sums.excess, own.velocity[k], sums.carried[k]);
      cell.velocity[k] =
          kept_speed * multiply_add((light - 1) / 2 * pace * per_density, carried, streamed[k]);
    });
    cell.velocity = calmed(cell.velocity, own.velocity, light * per_density);
    cell.stress =
        relaxed(stress_of(own, streamed, sums.flux), here.normal, cell.fraction, per_density);
    return cell;
  }

 private:
  KERNOS_INLINE static Real convected(const Cell<Real>& cell, Real speed) {
    return multiply_add(Real{0.75} * speed, speed,
                        Real{-0.25} * inner<Dimensions>(cell.velocity, cell.velocity));
  }

  // No viscosity damps a velocity that changes its sign from cell to cell and from step to step,
  // and a liquid stirs that up in a gas. So the light fluid resists a change, the more the faster
  // it is.
  KERNOS_INLINE static Vector<Real> calmed(Vector<Real> velocity, const Vector<Real>& before,
                                           Real lightness) {
    unroll<Dimensions>([&](auto k) {
      const Real change = velocity[k] - before[k];
      const Real share = within(Real{0}, Real{0.5}, 10 * lightness * std::abs(change));
      velocity[k] = multiply_add(-share, change, velocity[k]);
    });
    return velocity;
  }

  // tanh(x / 4), for x up to 3.
  KERNOS_INLINE static Real quarter_tanh(Real x) {
    return x * multiply_add(multiply_add(static_cast<Real>(0.00315 / 32), x * x,
                                         static_cast<Real>(-0.0412 / 8)),
                            x * x, Real{0.25});
  }

  KERNOS_INLINE static lbm::Stress<Real> stress_of(const Cell<Real>& own,
                                                   const Vector<Real>& velocity,
                                                   const lbm::Stress<Real>& flux) {
    const auto turned = [&](int a, int b) {
      return multiply_add(own.velocity[a], own.velocity[b], -velocity[a] * velocity[b]);
    };
    lbm::Stress<Real> stress{};
    Real trace = 0;
    unroll<Dimensions>([&](auto k) {
      trace += stress.normal[k] = own.stress.normal[k] - flux.normal[k] + turned(k, k);
    });
    unroll<Dimensions>([&](auto k) { stress.normal[k] -= trace * (Real{1} / Dimensions); });
    for_each_shear([&](int k, int a, int b) {
      stress.shear[k] = own.stress.shear[k] - flux.shear[k] + turned(a, b);
    });
    return stress;
  }

  // Layers that slide on each other have the harmonic mean of their viscosities, and layers that
  // are stretched together the plain mean. So a wide interface resists as a sharp one does.
  KERNOS_INLINE lbm::Stress<Real> relaxed(lbm::Stress<Real> stress, const Vector<Real>& normal,
                                          Real fraction, Real per_density) const {
    const Real spread = within(Real{0}, Real{1}, fraction) * (heavy_viscosity - light_viscosity);
    const Real tau = multiply_add(3 * per_density, light_viscosity + spread, Real{0.5});
    const Real eddy = eddies.tau(tau, stress) - tau;
    const Real harmonic = light_viscosity * heavy_viscosity * reciprocal(heavy_viscosity - spread);
    const Real rate = reciprocal(tau + eddy);
    const Real more = reciprocal(multiply_add(3 * per_density, harmonic, Real{0.5}) + eddy) - rate;

    Vector<Real> sliding = stress.times(normal);
    const Real pull = inner<Dimensions>(sliding, normal);
    const Real size = inner<Dimensions>(normal, normal);
    unroll<Dimensions>(
        [&](auto k) { sliding[k] = more * multiply_add(pull, normal[k], -size * sliding[k]); });
    unroll<Dimensions>([&](auto k) {
      stress.normal[k] = multiply_add(1 - rate, stress.normal[k], 2 * sliding[k] * normal[k]);
    });
    for_each_shear([&](int k, int a, int b) {
      stress.shear[k] = multiply_add(1 - rate, stress.shear[k],
                                     multiply_add(sliding[a], normal[b], sliding[b] * normal[a]));
    });
    return stress;
  }

  // Calls visit(entry, and the two axes that it couples).
  template <class Visit>
  KERNOS_INLINE static void for_each_shear(const Visit& visit) {
    unroll<2 * Dimensions - 3>([&](auto back) { visit(2 - back, (3 - back) % 3, (4 - back) % 3); });
  }
};

}  // namespace kernos::two_fluids
