// Two-relaxation-time collision (Ginzburg) with Guo's forcing; BGK is the case of equal rates.
// Populations are stored minus their weights, which keeps the digits that carry the flow.
#pragma once

#include "kernos/lbm/units.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
using Distribution = std::array<Real, Lattice::size>;

template <class Real>
struct Moments {
  Real excess_density;
  Real inertia;  // the density that multiplies the velocity: 1 when incompressible (He and Luo)
  std::array<Real, 3> velocity;
};

template <class Lattice, class Real>
class Collision {
 public:
  using Vector = std::array<Real, 3>;
  using Values = Distribution<Lattice, Real>;

  Collision(const Settings& settings, const Units& units)
      : compressibility_(settings.compressible ? 1 : 0) {
    const double even = 1 / settings.tau;
    const double odd = settings.collision == CollisionKind::bgk
                           ? even
                           : 1 / (0.5 + settings.magic / (settings.tau - 0.5));
    even_rate_ = static_cast<Real>(even);
    even_kept_ = static_cast<Real>((1 - even) / 2);
    odd_kept_ = static_cast<Real>((1 - odd) / 2);
    stress_rate_ = static_cast<Real>(4.5 * even);
    momentum_rate_ = static_cast<Real>(3 * odd);
    for (int axis = 0; axis < 3; ++axis) {
      const double acceleration = settings.acceleration[axis] / units.acceleration;
      half_acceleration_[axis] = static_cast<Real>(acceleration / 2);
      stress_forcing_[axis] = static_cast<Real>(9 * (1 - even / 2) * acceleration);
      momentum_forcing_[axis] = static_cast<Real>(3 * (1 - odd / 2) * acceleration);
    }
  }

  KERNOS_INLINE Moments<Real> moments(const Values& f) const {
    Real excess = f[0];
    Vector momentum{-Real{0}, -Real{0}, -Real{0}};
    for_each_pair<Lattice>([&](auto i) {
      excess += f[i] + f[i + 1];
      unroll<3>([&](auto axis) {
        if constexpr (component < Lattice, i, axis >> 0) momentum[axis] += f[i] - f[i + 1];
        if constexpr (component<Lattice, i, axis> < 0) momentum[axis] -= f[i] - f[i + 1];
      });
    });
    Moments<Real> result{excess, multiply_add(compressibility_, excess, Real{1}), {}};
    const Real per_inertia = 1 / result.inertia;
    unroll<Lattice::dimensions>([&](auto axis) {
      result.velocity[axis] = multiply_add(momentum[axis], per_inertia, half_acceleration_[axis]);
    });
    return result;
  }

  // With equilibrium and force gathered, a pair's even part gains w (isotropic + c.u c.stress)
  // and its odd part gains w c.momentum.
  KERNOS_INLINE Values operator()(const Values& f, const Moments<Real>& state) const {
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

    Values after{};
    Real moving = -Real{0};
    for_each_pair<Lattice>([&](auto i) {
      constexpr auto w = static_cast<Real>(weight<Lattice, i>);
      const Real even = multiply_add(
          even_kept_, f[i] + f[i + 1],
          w * multiply_add(along<Lattice, i>(u), along<Lattice, i>(stress), isotropic));
      const Real odd = multiply_add(odd_kept_, f[i] - f[i + 1], w * along<Lattice, i>(momentum));
      after[i] = even + odd;
      after[i + 1] = even - odd;
      moving += even;
    });
    // The rest population takes what is left, so rounded weights cannot drain the mass.
    after[0] = multiply_add(Real{-2}, moving, state.excess_density);
    return after;
  }

  // The populations, at lattice density 1, whose moments() give this velocity.
  KERNOS_INLINE Values equilibrium(Vector u) const {
    Real squared_speed = 0;
    unroll<Lattice::dimensions>([&](auto axis) {
      u[axis] -= half_acceleration_[axis];
      squared_speed += u[axis] * u[axis];
    });
    Values f{};
    unroll<Lattice::size>([&](auto i) {
      const Real speed = along<Lattice, i>(u);
      f[i] = static_cast<Real>(weight<Lattice, i>) *
             (3 * speed + Real{4.5} * speed * speed - Real{1.5} * squared_speed);
    });
    return f;
  }

 private:
  Real compressibility_;
  Real even_rate_;
  Real even_kept_;
  Real odd_kept_;
  Real stress_rate_;
  Real momentum_rate_;
  Vector half_acceleration_;
  Vector stress_forcing_;
  Vector momentum_forcing_;
};

}  // namespace kernos::lbm
