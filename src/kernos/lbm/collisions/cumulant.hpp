// The cumulant collision (Geier, Schoenherr, Pasquali and Krafczyk, 2015) with every rate but the
// shear's set to 1. No cumulant above the second survives, so the cell's new central moments are
// a Gaussian's, and only the second moments of the old populations are needed.
#pragma once

#include "kernos/lbm/collisions/smagorinsky.hpp"

namespace kernos::lbm {

// For the lattices that are products of three speeds on each axis: D2Q9 and D3Q27.
template <class Lattice, class Real>
class Cumulant {
 public:
  using Values = Distribution<Lattice, Real>;

  Cumulant(const Settings& settings, const Fluid<Lattice, Real>& /*fluid*/) : eddies_(settings) {}

  KERNOS_INLINE Values operator()(const Values& f, const Moments<Real>& state,
                                  const Fluid<Lattice, Real>& fluid) const {
    Stress<Real> stress = fluid.stress(f, state);
    const Real kept = 1 - 1 / eddies_.tau(fluid.even_time, stress);
    const Real mean =
        (stress.normal[0] + stress.normal[1] + stress.normal[2]) * (Real{1} / Lattice::dimensions);
    unroll<Lattice::dimensions>(
        [&](auto k) { stress.normal[k] = kept * (stress.normal[k] - mean); });
    unroll<3>([&](auto k) { stress.shear[k] *= kept; });

    Cube cube = gaussian_moments(stress);
    // Spelt out, because g++ would leave a lambda this large as a call, and not vectorise.
    to_speeds<0>(cube, state.velocity[0] + fluid.half_acceleration[0]);
    to_speeds<1>(cube, state.velocity[1] + fluid.half_acceleration[1]);
    if constexpr (Lattice::dimensions == 3)
      to_speeds<2>(cube, state.velocity[2] + fluid.half_acceleration[2]);

    Values after{};
    after[0] = state.excess_density;
    unroll<Lattice::size - 1>([&](auto moving) {
      constexpr int i = moving + 1;
      constexpr int at = 1 + component<Lattice, i, 0> +
                         3 * (1 + component<Lattice, i, 1>)+(
                                 Lattice::dimensions == 3 ? 9 * (1 + component<Lattice, i, 2>) : 0);
      after[i] = multiply_add(state.inertia, cube[at],
                              static_cast<Real>(weight<Lattice, i>) * state.excess_density);
      after[0] -= after[i];
    });
    return after;
  }

 private:
  // Indexed by three digits in base 3: on each axis first a moment's order, later the speed plus 1.
  // It holds differences from the fluid at rest, as the populations do.
  using Cube = std::array<Real, 27>;
  static constexpr int place_of(int axis) { return axis == 0 ? 1 : (axis == 1 ? 3 : 9); }

  // Isserlis's theorem, for the covariance 1/3 + stress.
  KERNOS_INLINE static Cube gaussian_moments(const Stress<Real>& stress) {
    constexpr Real third = Real{1} / 3;
    const std::array<Real, 3>& normal = stress.normal;
    const std::array<Real, 3>& shear = stress.shear;
    Cube cube{};
    cube[26] = normal[0] * normal[1] * normal[2] + 8 * shear[0] * shear[1] * shear[2];
    unroll<3>([&](auto k) {
      constexpr int a = (k + 1) % 3;
      constexpr int b = (k + 2) % 3;
      constexpr int both = place_of(a) + place_of(b);
      constexpr int twice = 2 * place_of(k);
      const Real variance = third + normal[k];
      cube[twice] = normal[k];
      cube[both] = shear[k];
      cube[2 * both] =
          third * (normal[a] + normal[b]) + normal[a] * normal[b] + 2 * shear[k] * shear[k];
      cube[twice + both] = variance * shear[k] + 2 * shear[a] * shear[b];
      cube[26] +=
          third * (third * normal[k] + normal[a] * normal[b]) + 2 * variance * shear[k] * shear[k];
    });
    return cube;
  }

  // The resting fluid's entry, once the axes below `done` hold speeds.
  static constexpr double at_rest(int entry, int done) {
    double product = 1;
    for (int axis = 0; axis < 3; ++axis, entry /= 3) {
      const int digit = entry % 3;
      product *=
          axis < done ? (digit == 1 ? 2.0 / 3 : 1.0 / 6) : (digit == 1 ? 0 : 1.0 / (1 + digit));
    }
    return product;
  }

  // Turns the central moments of order 0, 1 and 2 along one axis into the three speeds' shares.
  template <int AxisIndex>
  KERNOS_INLINE static void to_speeds(Cube& cube, Real u) {
    constexpr int step = place_of(AxisIndex);
    unroll<Lattice::size>([&](auto first) {
      if constexpr (first / step % 3 == 0) {
        constexpr auto resting = static_cast<Real>(at_rest(first, AxisIndex));
        const Real mass = cube[first];
        const Real flux = multiply_add(mass + resting, u, cube[first + step]);
        const Real energy = multiply_add(flux + cube[first + step], u, cube[first + 2 * step]);
        cube[first] = (energy - flux) / 2;
        cube[first + step] = mass - energy;
        cube[first + 2 * step] = (energy + flux) / 2;
      }
    });
  }

  Smagorinsky<Real> eddies_;
};

}  // namespace kernos::lbm
