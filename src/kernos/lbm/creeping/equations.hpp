// The equations of a TRT lattice at rest, for creeping flow: a symmetric system with ten unknowns
// in each pore. The resting state depends only on the magic number, 3/16, so tau may be 1. A
// collision then leaves direction c with the population 3 w (pressure + odd), in lattice units,
// where
//   odd = c . velocity + (for the six diagonal pairs) a third moment.
// The net flux along an open link is 3 w (the fall of pressure + the odd parts of both ends), and
// along a closed one 0. Mass and momentum balance when, over a cell's links,
//   imbalance = odd - flux / (6 w)
// has no sum and no first moment. What is left of it is 8 times what `odd` has beyond a velocity.
#pragma once

#include "kernos/lbm/creeping/pores.hpp"

namespace kernos::lbm {

inline constexpr double resting_viscosity = 1.0 / 6;
inline constexpr int unknown_count = 10;
inline constexpr int diagonal_count = 6;

// 6 w, so that the nine pairs' c c add up to the identity.
template <int I, class Real>
inline constexpr Real pair_weight = static_cast<Real>(6 * weight<D3Q19, I>);

// Calls body(k, i) for the first direction of each diagonal pair.
template <class Body>
KERNOS_INLINE void for_each_diagonal(const Body& body) {
  unroll<diagonal_count>([&](auto k) { body(k, std::integral_constant<int, 7 + 2 * k>{}); });
}

// vector += c_I value
template <int I, class Real>
KERNOS_INLINE void add_along(std::array<Real, 3>& vector, Real value) {
  unroll<3>([&](auto axis) {
    if constexpr (component<D3Q19, I, axis> != 0)
      vector[axis] += component<D3Q19, I, axis> == 1 ? value : -value;
  });
}

// A neighbour reads these at once.
template <class Real>
struct alignas(4 * sizeof(Real)) PoreFlow {
  std::array<Real, 3> velocity;
  Real pressure;  // less a ramp that falls by 1 from cell to cell

  template <class Other>
  KERNOS_INLINE PoreFlow<Other> as() const {
    return {{static_cast<Other>(velocity[0]), static_cast<Other>(velocity[1]),
             static_cast<Other>(velocity[2])},
            static_cast<Other>(pressure)};
  }
};

template <class Real>
struct Unknowns {
  PoreFlow<Real> motion;
  std::array<Real, diagonal_count> thirds;

  // What the third moments add to `velocity`, to make the fluid's.
  KERNOS_INLINE std::array<Real, 3> drift() const {
    std::array<Real, 3> sum{};
    for_each_diagonal([&](auto k, auto i) { add_along<i>(sum, pair_weight<i, Real> * thirds[k]); });
    return sum;
  }
};

// Calls visit(a's, b's) for each of the ten.
template <class Real, class Visit>
KERNOS_INLINE void visit_both(Unknowns<Real>& a, const Unknowns<Real>& b, const Visit& visit) {
  unroll<3>([&](auto axis) { visit(a.motion.velocity[axis], b.motion.velocity[axis]); });
  visit(a.motion.pressure, b.motion.pressure);
  unroll<diagonal_count>([&](auto k) { visit(a.thirds[k], b.thirds[k]); });
}

// A vector holds the motions of all pores, and then each third moment of all.
template <class Stored>
struct UnknownsView {
  using Plain = std::remove_const_t<Stored>;
  Stored* values;
  std::int64_t count;

  KERNOS_INLINE auto& motion(std::int64_t number) const {
    using Entry =
        std::conditional_t<std::is_const_v<Stored>, const PoreFlow<Plain>, PoreFlow<Plain>>;
    return reinterpret_cast<Entry*>(values)[number];
  }
  KERNOS_INLINE Stored& third(int k, std::int64_t number) const {
    return values[(4 + k) * count + number];
  }

  // With the sign for that direction.
  template <int I, class Real>
  KERNOS_INLINE Real third_along(std::int64_t number) const {
    if constexpr (I <= face_count) {
      return 0;
    } else {
      return static_cast<Real>(I % 2 == 1 ? 1 : -1) * static_cast<Real>(third((I - 7) / 2, number));
    }
  }

  template <class Real = Plain>
  KERNOS_INLINE Unknowns<Real> load(std::int64_t number) const {
    const PoreFlow<Plain> stored = motion(number);
    Unknowns<Real> own{stored.template as<Real>(), {}};
    unroll<diagonal_count>([&](auto k) { own.thirds[k] = static_cast<Real>(third(k, number)); });
    return own;
  }

  template <class Real>
  KERNOS_INLINE void store(std::int64_t number, const Unknowns<Real>& own) const {
    motion(number) = own.motion.template as<Plain>();
    unroll<diagonal_count>([&](auto k) { third(k, number) = static_cast<Plain>(own.thirds[k]); });
  }
};

template <class Real>
KERNOS_INLINE Vector3 velocity_of(const UnknownsView<const Real>& state, const Pore& pore) {
  const Unknowns<double> own = state.template load<double>(pore.number);
  return plus(own.motion.velocity, own.drift());
}

KERNOS_INLINE double length_of(const Vector3& velocity) {
  return std::sqrt(dot(velocity, velocity));
}

// Calls visit(i, odd, imbalance) for a pore's links. `fall` is the ramp's, along each axis.
// Differences come first: in a wide pore, rounding a velocity would drown the force on it.
template <class Real, class Stored, class Visit>
KERNOS_INLINE void visit_imbalances(const PoreView& pores, const Pore& pore,
                                    const UnknownsView<const Stored>& state,
                                    const std::array<Real, 3>& fall, const Visit& visit) {
  const PoreFlow<Stored> stored = state.motion(pore.number);
  const PoreFlow<Real> own = stored.template as<Real>();
  for_each_link([&](auto i) {
    const int number = pores.neighbour<i>(pore);
    const PoreFlow<Stored> beyond = state.motion(number);
    PoreFlow<Real> other = beyond.template as<Real>();
    Real other_third = state.template third_along<i, Real>(number);
    // In the mirror image the pressure is reversed, and the velocity along the mirror.
    if (const unsigned mirror = crossed<D3Q19, i> & pore.ends() & pores.mirrors; mirror != 0) {
      other.pressure = -other.pressure;
      unroll<3>([&](auto axis) {
        if ((mirror >> 2 * axis & 3U) == 0) {
          other.velocity[axis] = -other.velocity[axis];
        } else {
          other_third = -state.template third_along<mirrored<D3Q19, i, 1U << axis>, Real>(number);
        }
      });
    }
    const Real third = state.template third_along<i, Real>(pore.number);
    std::array<Real, 3> change{};
    unroll<3>([&](auto axis) { change[axis] = own.velocity[axis] - other.velocity[axis]; });
    const Real drop = (own.pressure - other.pressure) + along<D3Q19, i>(fall);
    const Real odd = along<D3Q19, i>(own.velocity) + third;
    const Real open = ((along<D3Q19, i>(change) + (third - other_third)) - drop) / 2;
    visit(i, odd, pore.is_open(i) ? open : odd);
  });
}

// A wall at the fraction q of a link holds the odd part back with 1 / (2 q) in place of 1, which is
// exact in a linear shear flow and lets no mass through. The part of this that acts among the third
// moments alone is left out: it is of second order, and could make the system singular.
template <class Real>
KERNOS_INLINE void add_curved_walls(const PoreView& pores, const Pore& pore,
                                    const Unknowns<Real>& own, Unknowns<Real>& row) {
  const std::array<Real, 3> drift = own.drift();
  std::array<Real, 3> of_thirds{};
  for_each_pair<D3Q19>([&](auto i) {
    const Real hold = pair_weight<i, Real> * static_cast<Real>(pores.nearness_of(pore, i / 2));
    const Real moving = along<D3Q19, i>(own.motion.velocity) + along<D3Q19, i>(drift);
    Real rest = -along<D3Q19, i>(drift);
    if constexpr (i > face_count) {
      rest += own.thirds[(i - 7) / 2];
      row.thirds[(i - 7) / 2] += hold * moving;
    }
    add_along<i>(row.motion.velocity, hold * (moving + rest));
    add_along<i>(of_thirds, hold * rest);
  });
  for_each_diagonal(
      [&](auto k, auto i) { row.thirds[k] += pair_weight<i, Real> * along<D3Q19, i>(of_thirds); });
}

// The ten equations of a pore, each of which is 0 at rest.
template <class Real, class Stored>
KERNOS_INLINE Unknowns<Real> equations_at(const PoreView& pores, const Pore& pore,
                                          const UnknownsView<const Stored>& state,
                                          const std::array<Real, 3>& fall) {
  Unknowns<Real> row{};
  visit_imbalances(pores, pore, state, fall, [&](auto i, Real /*odd*/, Real imbalance) {
    const Real weighted = pair_weight<i, Real> * imbalance;
    row.motion.pressure += weighted;
    add_along<i>(row.motion.velocity, weighted);
    if constexpr (i > face_count) row.thirds[(i - 7) / 2] += i % 2 == 1 ? weighted : -weighted;
  });
  const Unknowns<Real> own = state.template load<Real>(pore.number);
  const std::array<Real, 3> drift = own.drift();
  for_each_diagonal([&](auto k, auto i) {
    row.thirds[k] -= 8 * pair_weight<i, Real> * (own.thirds[k] - along<D3Q19, i>(drift));
  });
  if (pores.nearness != nullptr) add_curved_walls(pores, pore, own, row);
  return row;
}

// The pore's share of the volume that its links carry along each axis.
template <class Stored>
KERNOS_INLINE Vector3 discharge_at(const PoreView& pores, const Pore& pore,
                                   const UnknownsView<const Stored>& state, const Vector3& fall) {
  Vector3 sum{};
  visit_imbalances(pores, pore, state, fall, [&](auto i, double odd, double imbalance) {
    add_along<i>(sum, pair_weight<i, double> * (odd - imbalance) / 2);
  });
  return sum;
}

}  // namespace kernos::lbm
