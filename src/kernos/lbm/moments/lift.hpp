// Buoyancy on stored moments. It is added to the velocity between two steps, so the step's own
// kernel needs no field.
#pragma once

#include "kernos/lbm/moments/moment_rule.hpp"

namespace kernos::lbm {

template <class Real>
struct Lift {
  Buoyancy buoyancy;  // in lattice units

  KERNOS_INLINE bool is_used() const { return buoyancy.field.values != nullptr; }

  KERNOS_INLINE std::array<Real, 3> at(const Index3& cell) const {
    const Vector3 push = times(buoyancy.per_unit, buoyancy.field.above(buoyancy.reference, cell));
    return {static_cast<Real>(push[0]), static_cast<Real>(push[1]), static_cast<Real>(push[2])};
  }

  void add_to(const MomentArrays<Real>& moments, const Layout& layout, const Box& owned,
              const geometry::LabelView& label) const {
    static const std::string name = "kernos::lbm::lift";
    const Buoyancy own = buoyancy;
    for (int axis = 0; axis < 3; ++axis) {
      const double factor = own.per_unit[axis];
      for_each_cell(
          name, factor != 0 ? owned : Box{}, KOKKOS_LAMBDA(const Index3& cell) {
            const auto push = static_cast<Real>(factor * own.field.above(own.reference, cell));
            moments(1 + axis, static_cast<Offset>(layout.offset_of(cell))) +=
                label(cell) == 0 ? push : 0;
          });
    }
  }
};

}  // namespace kernos::lbm
