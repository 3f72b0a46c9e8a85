// The view of a flow in stored moments. The density and the velocity are at hand. Populations are
// rebuilt from the copy that the last step read.
#pragma once

#include "kernos/lbm/moments/borders.hpp"
#include "kernos/lbm/moments/lift.hpp"
#include "kernos/lbm/readout/cell_view.hpp"

namespace kernos::lbm {

template <class RealType>
struct MomentView : CellView<MomentView<RealType>> {
  using Lattice = D3Q27;
  using Real = RealType;
  using Values = Distribution<Lattice, Real>;
  static constexpr Phase next_phase = after(Borders<Real>::sending);

  MomentArrays<Real> now;
  Borders<Real> last;  // of the last step
  bool has_stepped;    // or else the flow is in equilibrium
  Fluid<Lattice, Real> fluid;
  FaceRules<Lattice, Real> faces;
  std::array<AbsorbingLayer<Real>, face_count> layers;
  int layer_count;
  Units units;
  geometry::LabelView label;
  Lift<Real> lift;

  KERNOS_INLINE const Layout& layout() const { return last.layout; }
  KERNOS_INLINE Offset offset_of(const Index3& cell) const {
    return static_cast<Offset>(layout().offset_of(cell));
  }

  KERNOS_INLINE Fluid<Lattice, Real> fluid_in(const Index3& /*cell*/) const { return fluid; }

  KERNOS_INLINE Moments<Real> moments(const Index3& cell) const {
    Moments<Real> state = last.rule.state_of(now.load(offset_of(cell)));
    if (!lift.is_used()) return state;
    const std::array<Real, 3> push = lift.at(cell);
    unroll<3>([&](auto axis) { state.velocity[axis] += push[axis] / 2; });
    return state;
  }

  KERNOS_SHARED void assign(const Index3& cell, const Values& f) const {
    if (label(cell) != 0) return;
    now.store(offset_of(cell), last.rule.collide(sum_cell<Real>([&](auto i) { return f[i]; })));
  }

  KERNOS_INLINE void add_momentum(const Index3& cell, const std::array<Real, 3>& push) const {
    const Real inertia = moments(cell).inertia;
    unroll<3>([&](auto axis) { now(1 + axis, offset_of(cell)) += push[axis] / inertia; });
  }

  KERNOS_INLINE Values bounced(const Index3& cell) const {
    return reversed(last.sent_by(offset_of(cell)));
  }

  KERNOS_INLINE std::array<Real, 2> round_trip(const Link& link, const double* wall,
                                               std::int64_t /*place*/) const {
    const Values sent = has_stepped ? last.sent_by(link.fluid) : reversed(equilibrium(link.fluid));
    const Real there = last.entry(sent, link.direction);
    if (link.via_mirror) return {there, there};
    return {there, has_stepped ? last.returning(link, sent, wall)
                               : last.entry(fluid.equilibrium(0, {}), link.direction)};
  }

  KERNOS_SHARED Values distribution(const Index3& cell) const {
    if (label(cell) != 0) return {};
    const Offset own = offset_of(cell);
    if (!has_stepped) return equilibrium(own);
    Values f{};
    std::uint32_t given = 0;
    const CellMarks marks =
        last.result.marks == nullptr ? CellMarks{} : last.result.marks[own / 32];
    if ((marks.border >> own % 32 & 1U) != 0)
      f = last.returned_to(last.result.number(marks, own), given);
    add_streamed(f, layout().local(cell));
    add_damping(f, given, layout().local(cell));
    return f;
  }

 private:
  KERNOS_SHARED Values equilibrium(Offset cell) const {
    const Moments<Real> state = last.rule.state_of(now.load(cell));
    return fluid.equilibrium(state.excess_density, state.velocity);
  }

  KERNOS_INLINE void add_streamed(Values& f, const std::array<int, 3>& at) const {
    constexpr std::array<Direction, Lattice::size> directions = Lattice::directions;
    for (int i = 0; i < Lattice::size; ++i) {
      const Direction back = directions[opposite(i)];
      if ((faces_at(layout(), at) & faces_crossed(back)) != 0) continue;
      Offset source = last.offset_of(at);
      for (int axis = 0; axis < 3; ++axis)
        source += static_cast<Offset>(layout().axes[axis].step(at[axis], back[axis]));
      f[i] += last.sent_by(source)[i];
    }
  }

  KERNOS_INLINE void add_damping(Values& f, std::uint32_t given,
                                 const std::array<int, 3>& at) const {
    for (int k = 0; k < layer_count; ++k) {
      if (!layers[k].holds(at)) continue;
      const Damping<Real> change = layers[k].last_change(at, fluid.moments(f));
      unroll<Lattice::size>(
          [&](auto i) { f[i] += (given >> i & 1U) != 0 ? 0 : share_of<Lattice, i>(change); });
    }
  }
};

}  // namespace kernos::lbm
