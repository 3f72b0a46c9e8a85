// From populations to the flow and back. Populations are stored minus their weights, which keeps
// the digits that carry the flow.
#pragma once

#include "kernos/lbm/collisions/rate_table.hpp"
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

// A symmetric tensor. The shear entry k couples the two axes other than k.
template <class Real>
struct Stress {
  std::array<Real, 3> normal;
  std::array<Real, 3> shear;

  KERNOS_INLINE Real squares() const {
    Real sum = 0;
    unroll<3>([&](auto k) {
      sum = multiply_add(normal[k], normal[k], sum);
      sum = multiply_add(2 * shear[k], shear[k], sum);
    });
    return sum;
  }

  KERNOS_INLINE std::array<Real, 3> times(const std::array<Real, 3>& v) const {
    return {normal[0] * v[0] + shear[2] * v[1] + shear[1] * v[2],
            shear[2] * v[0] + normal[1] * v[1] + shear[0] * v[2],
            shear[1] * v[0] + shear[0] * v[1] + normal[2] * v[2]};
  }
};

// The sums of a cell's populations, alone and times one or two components of their directions.
template <class Real>
struct RawMoments {
  Real excess_density;
  std::array<Real, 3> momentum;
  Stress<Real> flux;
};

// In lattice units.
template <class Lattice, class Real>
struct Fluid {
  using Vector = std::array<Real, 3>;
  using Values = Distribution<Lattice, Real>;

  Real compressibility;
  Vector half_acceleration{};
  Real even_time;  // of relaxation, without an eddy viscosity
  Real odd_time;
  const RateLines<Real>* rate_table;  // in place of those two, or null

  Fluid(const Settings& settings, const Units& units, const RateLines<Real>* table = nullptr)
      : compressibility(settings.compressible ? 1 : 0),
        even_time(static_cast<Real>(settings.tau)),
        odd_time(static_cast<Real>(odd_tau(settings))),
        rate_table(table) {
    for (int axis = 0; axis < 3; ++axis) {
      half_acceleration[axis] =
          static_cast<Real>(settings.acceleration[axis] / units.acceleration / 2);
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
    return moments(excess, momentum);
  }

  KERNOS_INLINE Moments<Real> moments(Real excess, const Vector& momentum) const {
    Moments<Real> result{excess, multiply_add(compressibility, excess, Real{1}), {}};
    const Real per_inertia = 1 / result.inertia;
    unroll<Lattice::dimensions>([&](auto axis) {
      result.velocity[axis] = multiply_add(momentum[axis], per_inertia, half_acceleration[axis]);
    });
    return result;
  }

  // The second moments about the flow's velocity beyond their equilibrium, per unit of inertia.
  KERNOS_INLINE Stress<Real> stress(const Values& f, const Moments<Real>& state) const {
    return stress_from(state, [&](auto a, auto b, Real sum) {
      for_each_pair<Lattice>([&](auto i) {
        constexpr int sign = component<Lattice, i, a> * component<Lattice, i, b>;
        if constexpr (sign > 0) sum += f[i] + f[i + 1];
        if constexpr (sign < 0) sum -= f[i] + f[i + 1];
      });
      return sum;
    });
  }

  KERNOS_INLINE Stress<Real> stress(const Stress<Real>& flux, const Moments<Real>& state) const {
    return stress_from(state, [&](auto a, auto b, Real sum) {
      return sum + (a == b ? flux.normal[a] : flux.shear[(6 - a - b) % 3]);
    });
  }

  // add_flux(a, b, sum) adds the populations times the components a and b of their directions.
  template <class AddFlux>
  KERNOS_INLINE Stress<Real> stress_from(const Moments<Real>& state,
                                         const AddFlux& add_flux) const {
    Stress<Real> result{};
    const Real per_inertia = 1 / state.inertia;
    const auto entry = [&](auto a, auto b) {
      const Vector& u = state.velocity;
      return multiply_add(
          add_flux(a, b, a == b ? state.excess_density * (Real{-1} / 3) : -Real{0}), per_inertia,
          multiply_add(u[a], half_acceleration[b] - u[b], u[b] * half_acceleration[a]));
    };
    unroll<3>([&](auto k) {
      if constexpr (k < Lattice::dimensions) result.normal[k] = entry(k, k);
      if constexpr (k == 2 || Lattice::dimensions == 3) {
        result.shear[k] = entry(std::integral_constant<int, (k + 1) % 3>{},
                                std::integral_constant<int, (k + 2) % 3>{});
      }
    });
    return result;
  }

  // The populations whose moments() give this density and velocity.
  KERNOS_INLINE Values equilibrium(Real excess_density, Vector u) const {
    Real squared_speed = 0;
    unroll<Lattice::dimensions>([&](auto axis) {
      u[axis] -= half_acceleration[axis];
      squared_speed += u[axis] * u[axis];
    });
    const Real inertia = 1 + compressibility * excess_density;
    Values f{};
    unroll<Lattice::size>([&](auto i) {
      const Real speed = along<Lattice, i>(u);
      f[i] = static_cast<Real>(weight<Lattice, i>) *
             (excess_density +
              inertia * (3 * speed + Real{4.5} * speed * speed - Real{1.5} * squared_speed));
    });
    return f;
  }
};

}  // namespace kernos::lbm
