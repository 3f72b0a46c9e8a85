// What an opening returns along one link, in lattice units.
#pragma once

#include "kernos/lbm/boundaries/links.hpp"
#include "kernos/lbm/fluid.hpp"

namespace kernos::lbm {

// A link's direction and weight, for a kernel that knows them only as it runs.
template <class Lattice>
struct LinkVelocity {
  Vector3 c;
  double w;

  KERNOS_INLINE explicit LinkVelocity(const Link& link) : c(as_vector(link.velocity)) {
    constexpr std::array<double, 4> weights = Lattice::weight_by_squared_length;
    w = dot(c, c) == 1 ? weights[1] : (dot(c, c) == 2 ? weights[2] : weights[3]);
  }

  // What a velocity adds to both of a pair of populations at equilibrium, over their weight.
  KERNOS_INLINE double even_part(const Vector3& u) const {
    return 4.5 * dot(c, u) * dot(c, u) - 1.5 * dot(u, u);
  }
};

// What a cell's flow has in common with one that goes straight on through an opening: its speed
// along the normal, and the shear across that. All else would let the opening feed disturbances.
struct StraightFlow {
  Vector3 normal;
  double speed;
  Vector3 shear{};

  template <class Real>
  KERNOS_INLINE StraightFlow(const Vector3& inwards, const Moments<Real>& state,
                             const Stress<Real>& stress)
      : normal(inwards), speed(dot(as_vector(state.velocity), inwards)) {
    shear = Stress<double>{as_vector(stress.normal), as_vector(stress.shear)}.times(normal);
    shear = minus(shear, times(normal, dot(shear, normal)));
  }

  // Of the population along c, over its weight: the stress, and the stress that the flow carries
  // along (as in Malaspinas's recursive regularisation).
  KERNOS_INLINE double beyond_equilibrium(const Vector3& c) const {
    const double along = dot(c, normal);
    return 9 * dot(c, shear) * (along + speed * (3 * along * along - 1));
  }

  // What comes back along a link from such a flow at a pressure of 0. Fluid that enters faster than
  // a developed flow would pays for its speed, which keeps backflow from running away.
  template <class Lattice>
  KERNOS_INLINE double returned(const LinkVelocity<Lattice>& way, double developed_speed) const {
    const Vector3 u = times(normal, speed);
    const double entering = speed > 0 ? speed : 0;
    return way.w * (way.even_part(u) - 3 * dot(way.c, u) + beyond_equilibrium(times(way.c, -1)) +
                    1.5 * (developed_speed * developed_speed - entering * entering));
  }

  // The cell's own populations, with only that beyond their equilibrium.
  template <class Lattice, class Real>
  KERNOS_INLINE Distribution<Lattice, Real> regularised(const Fluid<Lattice, Real>& fluid,
                                                        const Moments<Real>& state) const {
    auto f = fluid.equilibrium(state.excess_density, state.velocity);
    unroll<Lattice::size>([&](auto i) {
      const Vector3 c{component<Lattice, i, 0>, component<Lattice, i, 1>, component<Lattice, i, 2>};
      f[i] += static_cast<Real>(weight<Lattice, i> * beyond_equilibrium(c));
    });
    return f;
  }
};

}  // namespace kernos::lbm
