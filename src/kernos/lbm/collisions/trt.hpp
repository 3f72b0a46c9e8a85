// Two-relaxation-time collision (Ginzburg) with Guo's forcing; BGK is the case of equal times.
#pragma once

#include "kernos/lbm/collisions/relaxation.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
class Trt {
 public:
  using Vector = std::array<Real, 3>;
  using Values = Distribution<Lattice, Real>;

  Trt(const Settings& settings, const Fluid<Lattice, Real>& fluid)
      : Trt(1 / settings.tau, 1 / odd_tau(settings), fluid) {}

  template <class Rate>
  KERNOS_INLINE Trt(Rate even, Rate odd, const Fluid<Lattice, Real>& fluid)
      : even_rate_(static_cast<Real>(even)),
        even_kept_(static_cast<Real>((1 - even) / 2)),
        odd_kept_(static_cast<Real>((1 - odd) / 2)),
        stress_rate_(static_cast<Real>(9 * even / 2)),
        momentum_rate_(static_cast<Real>(3 * odd)) {
    unroll<Lattice::dimensions>([&](auto axis) {
      stress_forcing_[axis] = static_cast<Real>(9 * (2 - even)) * fluid.half_acceleration[axis];
      momentum_forcing_[axis] = static_cast<Real>(3 * (2 - odd)) * fluid.half_acceleration[axis];
    });
  }

  KERNOS_INLINE Values operator()(const Values& f, const Moments<Real>& state,
                                  const Fluid<Lattice, Real>& /*fluid*/) const {
    Values after{};
    by_pairs([&](int i) { return f[i]; }, state, [&](int i, Real value) { after[i] = value; });
    return after;
  }

  // With equilibrium and force gathered, a pair's even part gains w (isotropic + c.u c.stress)
  // and its odd part gains w c.momentum. Both of a pair are loaded before either is stored.
  template <class Load, class Store>
  KERNOS_INLINE void by_pairs(const Load& load, const Moments<Real>& state,
                              const Store& store) const {
    const Vector& u = state.velocity;
    Vector stress{};
    Vector momentum{};
    Real trace = 0;
    unroll<Lattice::dimensions>([&](auto axis) {
      stress[axis] = state.inertia * multiply_add(stress_rate_, u[axis], stress_forcing_[axis]);
      momentum[axis] =
          state.inertia * multiply_add(momentum_rate_, u[axis], momentum_forcing_[axis]);
      trace = multiply_add(u[axis], stress[axis], trace);
    });
    const Real isotropic = multiply_add(even_rate_, state.excess_density, trace * (Real{-1} / 3));

    Real moving = -Real{0};
    for_each_pair<Lattice>([&](auto i) {
      constexpr auto w = static_cast<Real>(weight<Lattice, i>);
      const Real forth = load(i);
      const Real back = load(i + 1);
      const Real even = multiply_add(
          even_kept_, forth + back,
          w * multiply_add(along<Lattice, i>(u), along<Lattice, i>(stress), isotropic));
      const Real odd = multiply_add(odd_kept_, forth - back, w * along<Lattice, i>(momentum));
      store(i, even + odd);
      store(i + 1, even - odd);
      moving += even;
    });
    // The rest population takes what is left, so rounded weights cannot drain the mass.
    store(0, multiply_add(Real{-2}, moving, state.excess_density));
  }

 private:
  Real even_rate_;
  Real even_kept_;
  Real odd_kept_;
  Real stress_rate_;
  Real momentum_rate_;
  Vector stress_forcing_{};
  Vector momentum_forcing_{};
};

// The same with rates of the cell's own, for an eddy viscosity or a fluid that varies.
template <class Lattice, class Real>
class LocalTrt {
 public:
  using Values = Distribution<Lattice, Real>;

  LocalTrt(const Settings& settings, const Fluid<Lattice, Real>& /*fluid*/) : rates_(settings) {}

  KERNOS_INLINE Values operator()(const Values& f, const Moments<Real>& state,
                                  const Fluid<Lattice, Real>& fluid) const {
    const Rates<Real> rates = rates_(fluid, fluid.stress(f, state));
    return Trt<Lattice, Real>(rates.even, rates.odd, fluid)(f, state, fluid);
  }

 private:
  Relaxation<Real> rates_;
};

}  // namespace kernos::lbm
