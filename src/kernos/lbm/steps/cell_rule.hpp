// What a step does to one cell between loading and storing. Every kernel that steps goes through
// it, and so gives the same bits.
#pragma once

#include "kernos/lbm/boundaries/face_rules.hpp"
#include "kernos/lbm/collisions/trt.hpp"
#include "kernos/lbm/storage/fluid_fields.hpp"

namespace kernos::lbm {

// Whether the acceleration and the viscosity are the same in every cell.
enum class Properties { uniform, by_cell };

template <class Lattice, class Real, class Collision, Properties Kind>
struct CellRule {
  Fluid<Lattice, Real> fluid;
  Collision collision;
  FluidFields<Real> fields;

  // Calls loop(), which collides many cells on a CPU.
  template <class Loop>
  KERNOS_INLINE void run(const Loop& loop) const {
    if constexpr (std::is_same_v<Collision, Trt<Lattice, Real>>) {
      loop();
    } else {
      for_this_fluid(fluid, loop);
    }
  }

  // Collides in place, and returns the moments from before.
  KERNOS_INLINE Moments<Real> apply(Distribution<Lattice, Real>& f, Offset cell) const {
    const Fluid<Lattice, Real> local = fluid_at(cell);
    const Moments<Real> state = local.moments(f);
    f = collision(f, state, local);
    return state;
  }

  // The same once the moments are known, from load(i) to store(i, value). A collision that can
  // takes a pair at a time, which needs few registers.
  template <class Load, class Store>
  KERNOS_INLINE void collide(const Load& load, const Moments<Real>& state, Offset cell,
                             const Store& store) const {
    if constexpr (requires { collision.by_pairs(load, state, store); }) {
      collision.by_pairs(load, state, store);
    } else {
      const Distribution<Lattice, Real> f = collision(all_of(load), state, fluid_at(cell));
      unroll<Lattice::size>([&](auto i) { store(i, f[i]); });
    }
  }

  template <class Load>
  KERNOS_INLINE Moments<Real> moments(const Load& load, Offset cell) const {
    return fluid_at(cell).moments(all_of(load));
  }

  KERNOS_INLINE Fluid<Lattice, Real> fluid_at(Offset cell) const {
    return Kind == Properties::by_cell ? fields.at(cell, fluid) : fluid;
  }

  template <class Load>
  KERNOS_INLINE static Distribution<Lattice, Real> all_of(const Load& load) {
    Distribution<Lattice, Real> f{};
    unroll<Lattice::size>([&](auto i) { f[i] = load(i); });
    return f;
  }
};

// Where a cell is: its place in the arrays, its local indices, and the faces that it touches.
struct CellPosition {
  Offset cell;
  std::array<int, 3> index;
  unsigned faces;
};

// The rule, with what driven faces do before and after it.
template <Width Known, class Lattice, class Real, class Rule, class Store>
KERNOS_INLINE void apply_with_faces(const Rule& rule, const FaceRules<Lattice, Real>& faces,
                                    Distribution<Lattice, Real> f, const CellPosition& at,
                                    Phase phase, const Store& store) {
  faces.take_incoming(f, at.faces, at.index, phase, Known == Width::half);
  const Moments<Real> state = rule.apply(f, at.cell);
  store(f);
  faces.set_incoming(at.faces, at.index, phase, f, state);
}

}  // namespace kernos::lbm
