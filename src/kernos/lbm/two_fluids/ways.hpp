// A link's direction c with its weight, as the rules take it. The kernel of all cells knows it when
// it is compiled, and that of the few border cells only as it runs.
#pragma once

#include "kernos/lbm/two_fluids/cell.hpp"

namespace kernos::two_fluids {

template <class Lattice, int I, class Real>
struct Way {
  static constexpr auto weight = static_cast<Real>(lbm::weight<Lattice, I>);

  KERNOS_INLINE static Real along(const Vector<Real>& v) { return lbm::along<Lattice, I>(v); }

  // c . tensor . c
  KERNOS_INLINE static Real along(const lbm::Stress<Real>& tensor) {
    Real sum = -Real{0};
    unroll<3>([&](auto k) {
      if constexpr (c<k> != 0) sum += tensor.normal[k];
    });
    unroll<3>([&](auto k) {
      if constexpr (across<k> != 0) sum = multiply_add(Real{2 * across<k>}, tensor.shear[k], sum);
    });
    return sum;
  }

  // Adds the value times c, and times c c.
  KERNOS_INLINE static void spread(Real value, Vector<Real>& v) {
    unroll<3>([&](auto k) { add<c<k>>(value, v[k]); });
  }
  KERNOS_INLINE static void spread(Real value, lbm::Stress<Real>& tensor) {
    unroll<3>([&](auto k) {
      add<c<k> * c<k>>(value, tensor.normal[k]);
      add<across<k>>(value, tensor.shear[k]);
    });
  }

 private:
  template <int K>
  static constexpr int c = lbm::component<Lattice, I, K>;
  template <int K>
  static constexpr int across = c<(K + 1) % 3>* c<(K + 2) % 3>;

  template <int Sign>
  KERNOS_INLINE static void add(Real value, Real& sum) {
    if constexpr (Sign > 0) sum += value;
    if constexpr (Sign < 0) sum -= value;
  }
};

// Calls visit(i, way) for all but the resting direction.
template <class Lattice, class Real, class Visit>
KERNOS_INLINE void for_each_way(const Visit& visit) {
  unroll<Lattice::size - 1>([&](auto before) {
    visit(std::integral_constant<int, before + 1>{}, Way<Lattice, before + 1, Real>{});
  });
}

template <class Real>
struct AnyWay {
  Vector<Real> c;
  Real weight;

  KERNOS_INLINE Real along(const Vector<Real>& v) const { return inner<3>(c, v); }
  KERNOS_INLINE Real along(const lbm::Stress<Real>& tensor) const { return along(tensor.times(c)); }

  KERNOS_INLINE void spread(Real value, Vector<Real>& v) const {
    unroll<3>([&](auto k) { v[k] += value * c[k]; });
  }
  KERNOS_INLINE void spread(Real value, lbm::Stress<Real>& tensor) const {
    unroll<3>([&](auto k) {
      tensor.normal[k] += value * c[k] * c[k];
      tensor.shear[k] += value * c[(k + 1) % 3] * c[(k + 2) % 3];
    });
  }
};

}  // namespace kernos::two_fluids
