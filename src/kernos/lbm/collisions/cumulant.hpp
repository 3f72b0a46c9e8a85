// The cumulant collision (Geier, Schoenherr, Pasquali and Krafczyk, 2015) with every rate but the
// shear's set to 1. No cumulant above the second survives, so the cell's new moments are a
// Gaussian's, and only the second moments of the old populations are needed.
#pragma once

#include "kernos/lbm/collisions/relaxation.hpp"

namespace kernos::lbm {

// All that is left of a cell after the collision.
template <class Real>
struct Collided {
  Moments<Real> state;  // with the whole step's acceleration in its velocity
  Stress<Real> stress;  // without a trace
};

// For the lattices that are products of three speeds on each axis: D2Q9 and D3Q27.
template <class Lattice, class Real>
class Cumulant {
 public:
  using Values = Distribution<Lattice, Real>;

  Cumulant(const Settings& settings, const Fluid<Lattice, Real>& /*fluid*/) : rates_(settings) {}

  KERNOS_INLINE Values operator()(const Values& f, const Moments<Real>& state,
                                  const Fluid<Lattice, Real>& fluid) const {
    return populations_of(relax(state, fluid.stress(f, state), fluid));
  }

  KERNOS_INLINE Collided<Real> relax(Moments<Real> state, Stress<Real> stress,
                                     const Fluid<Lattice, Real>& fluid) const {
    const Real kept = 1 - rates_(fluid, stress).even;
    const Real mean =
        (stress.normal[0] + stress.normal[1] + stress.normal[2]) * (Real{1} / Lattice::dimensions);
    unroll<Lattice::dimensions>([&](auto k) {
      stress.normal[k] = kept * (stress.normal[k] - mean);
      state.velocity[k] += fluid.half_acceleration[k];
    });
    unroll<3>([&](auto k) { stress.shear[k] *= kept; });
    return {state, stress};
  }

  KERNOS_INLINE static Values populations_of(const Collided<Real>& cell) {
    Cube cube{};
    unroll<Lattice::size - 1>(
        [&](auto before) { cube[before + 1] = gaussian_moment<before + 1>(cube, cell); });
    // The excess of density joins as a fluid at rest. It is split like any other mass, so rounded
    // weights cannot drain it.
    cube[0] = cell.state.excess_density;
    unroll<Lattice::size - 1>([&](auto before) {
      constexpr int entry = before + 1;
      const Real scale = static_cast<Real>(halves<entry>) * cell.state.inertia;
      constexpr auto resting = static_cast<Real>(halves<entry> * at_rest<entry>);
      cube[entry] =
          resting == 0 ? scale * cube[entry] : multiply_add(scale, cube[entry], resting * cube[0]);
    });
    unroll<Lattice::dimensions>([&](auto axis) { to_speeds<axis>(cube); });
    Values f{};
    unroll<Lattice::size>([&](auto i) { f[i] = cube[entry_of<i>]; });
    return f;
  }

 private:
  // Indexed by three digits in base 3: on each axis first a moment's order, later the speed plus 1.
  // It holds differences from the fluid at rest, as the populations do.
  using Cube = std::array<Real, Lattice::size>;

  template <int AxisIndex>
  static constexpr int place = AxisIndex == 0 ? 1 : (AxisIndex == 1 ? 3 : 9);
  template <int Entry, int AxisIndex>
  static constexpr int order = Entry / place<AxisIndex> % 3;
  template <int I>
  static constexpr int entry_of = Lattice::size / 2 + component<Lattice, I, 0> +
                                  3 * component<Lattice, I, 1> + 9 * component<Lattice, I, 2>;

  // The product of a factor for each axis, by the entry's order along it.
  static constexpr double product(int entry, const std::array<double, 3>& by_order) {
    return by_order[entry % 3] * by_order[entry / 3 % 3] * by_order[entry / 9];
  }
  template <int Entry>
  static constexpr double at_rest = product(Entry, {1, 0, 1.0 / 3});
  template <int Entry>
  static constexpr double halves = product(Entry, {1, 0.5, 0.5});

  template <int Entry>
  KERNOS_INLINE static Real whole(const Cube& cube) {
    if constexpr (Entry == 0) return 1;
    return at_rest<Entry> == 0 ? cube[Entry] : cube[Entry] + static_cast<Real>(at_rest<Entry>);
  }

  // From lower moments, by Stein's lemma: E[c_k g] = u_k E[g] + covariance_kj E[dg/dc_j]. The
  // covariance is 1/3 + stress.
  template <int Entry>
  KERNOS_INLINE static Real gaussian_moment(const Cube& cube, const Collided<Real>& cell) {
    constexpr int k = order<Entry, 0> != 0 ? 0 : (order<Entry, 1> != 0 ? 1 : 2);
    constexpr int lower = Entry - place<k>;
    Real sum = cell.state.velocity[k] * whole<lower>(cube);
    if constexpr (order<lower, k> == 1) {
      constexpr int below = lower - place<k>;
      const Real normal = cell.stress.normal[k];
      if (below > 0) sum = multiply_add(Real{1} / 3 + normal, cube[below], sum);
      if (at_rest<below> != 0) sum = multiply_add(normal, static_cast<Real>(at_rest<below>), sum);
    }
    unroll<3>([&](auto j) {
      if constexpr (j > k && order<lower, j> != 0) {
        sum = multiply_add(order<lower, j> * cell.stress.shear[3 - j - k],
                           whole<lower - place<j>>(cube), sum);
      }
    });
    return sum;
  }

  // Turns a mass, and half its first and second moments along an axis, into the three speeds'
  // shares.
  template <int AxisIndex>
  KERNOS_INLINE static void to_speeds(Cube& cube) {
    constexpr int step = place<AxisIndex>;
    unroll<Lattice::size>([&](auto entry) {
      if constexpr (order<entry, AxisIndex> == 0) {
        const Real first = cube[entry + step];
        const Real second = cube[entry + 2 * step];
        cube[entry + step] = multiply_add(Real{-2}, second, cube[entry]);
        cube[entry] = second - first;
        cube[entry + 2 * step] = second + first;
      }
    });
  }

  Relaxation<Real> rates_;
};

}  // namespace kernos::lbm
