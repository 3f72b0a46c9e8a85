// What a step of stored moments works with. It reads one copy of them and writes the other. A team
// or a thread takes a tile of the xy plane through some planes along z.
#pragma once

#include "kernos/lbm/moments/borders.hpp"
#include "kernos/lbm/tiles.hpp"

namespace kernos::lbm {

template <class Real>
struct MomentStep {
  Layout layout;
  MomentRule<Real> rule;
  MomentArrays<Real> from;
  MomentArrays<Real> to;
  BorderSums<Real> borders;
  std::array<AbsorbingLayer<Real>, face_count> layers;
  int layer_count;

  // Whether cells are stored at that index, which may lie past the box.
  KERNOS_INLINE bool exists(int axis, int index) const {
    const Axis& along = layout.axes[axis];
    if (index < 0) return along.low_face == 0;
    return index < along.cells || (index == along.cells && along.high_face == 0);
  }

  // Their offset from those at 0.
  KERNOS_INLINE Offset offset(int axis, int index) const {
    const Axis& along = layout.axes[axis];
    const auto stride = static_cast<Offset>(along.stride);
    if (index < 0) return static_cast<Offset>(along.from_first);
    return index < along.cells ? index * stride
                               : (index - 1) * stride + static_cast<Offset>(along.from_last);
  }

  // An entry of the arrays' padding, which stays zero.
  KERNOS_INLINE Offset nowhere() const { return static_cast<Offset>(layout.size); }
};

// First this, on every rank. `share` trades what the faces have been sent.
template <class Real>
void sum_borders(const Borders<Real>& borders, const std::function<void()>& share);

// Then this, for boxes of local indices that cover the rank's own.
template <class Real>
void step_part(const MomentStep<Real>& step, const Box& part);

}  // namespace kernos::lbm
