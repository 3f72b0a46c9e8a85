// The layer in front of an outflow face. It damps pressure and velocity alike towards their
// running means: the first keeps its impedance that of the fluid, so sound enters it without an
// echo, and the second leaves a steady flow untouched.
#pragma once

#include "kernos/device/transfer.hpp"
#include "kernos/lbm/readout/flow_view.hpp"

namespace kernos::lbm {

// Of the velocity's three components, and then the density.
template <class Real>
using Damping = std::array<Real, 4>;

// What that adds to the population along direction I.
template <class Lattice, int I, class Real>
KERNOS_INLINE Real share_of(const Damping<Real>& change) {
  return static_cast<Real>(weight<Lattice, I>) *
         (change[3] + 3 * along<Lattice, I>(std::array{change[0], change[1], change[2]}));
}

// A rank's part of the layer, as kernels capture it. Indices are local.
template <class Real>
struct AbsorbingLayer {
  using Position = std::array<int, 3>;

  Position low, high;
  int axis;
  int outside;  // the index along that axis at which the depth is 0
  Real per_thickness;
  Real top_rate;
  Real following_rate;
  std::array<Real*, 4> means;

  KERNOS_INLINE bool holds(int along_axis, int index) const {
    return low[along_axis] <= index && index < high[along_axis];
  }

  KERNOS_INLINE bool holds(const Position& at) const {
    return holds(0, at[0]) && holds(1, at[1]) && holds(2, at[2]);
  }

  KERNOS_INLINE Offset offset(const Position& at) const {
    const Offset row = static_cast<Offset>(at[2] - low[2]) * (high[1] - low[1]) + (at[1] - low[1]);
    return row * (high[0] - low[0]) + (at[0] - low[0]);
  }

  // Also moves the cell's means.
  KERNOS_INLINE Damping<Real> damp(const Position& at, const Moments<Real>& state) const {
    const Offset cell = offset(at);
    const Real rate = rate_at(at);
    Damping<Real> before{};
    unroll<4>([&](auto k) { before[k] = means[k][cell]; });
    Damping<Real> change{};
    unroll<4>([&](auto k) {
      const Real deviation = value_of(k, state) - before[k];
      means[k][cell] = before[k] + following_rate * deviation;
      change[k] = rate * deviation;
    });
    return change;
  }

  // What the last call of damp gave for that state, to rounding.
  KERNOS_INLINE Damping<Real> last_change(const Position& at, const Moments<Real>& state) const {
    Damping<Real> change{};
    unroll<4>([&](auto k) {
      change[k] = rate_at(at) * (value_of(k, state) - means[k][offset(at)]) / (1 - following_rate);
    });
    return change;
  }

 private:
  KERNOS_INLINE static Real value_of(int k, const Moments<Real>& state) {
    return k < 3 ? state.velocity[k] : state.excess_density;
  }

  KERNOS_INLINE Real rate_at(const Position& at) const {
    const int index = axis == 0 ? at[0] : (axis == 1 ? at[1] : at[2]);
    const Real depth = static_cast<Real>(index - outside) * per_thickness;
    return -top_rate * depth * depth;
  }
};

template <class Lattice, class Real>
class Absorber {
 public:
  // The means start at the flow.
  template <class Flow>
  Absorber(const Settings& settings, int face, const Flow& flow)
      : face_(face),
        whole_(settings.absorbing_layer(face)),
        owned_(overlap(whole_, settings.grid.owned)),
        means_(allocate_zeros<Real>("kernos::lbm::running_means", 4 * owned_.size())) {
    const int axis = axis_of(face);
    const auto thickness = static_cast<double>(whole_.extent(axis));
    const Layout& layout = flow.layout();
    layer_ = {layout.local(owned_.low),
              layout.local(owned_.high),
              axis,
              is_high(face) ? layout.local(whole_.low)[axis] - 1 : layout.local(whole_.high)[axis],
              1 / static_cast<Real>(thickness),
              0,
              1,
              {}};
    for (int k = 0; k < 4; ++k) layer_.means[k] = means_.data() + k * owned_.size();
    follow(flow);
    // Rising as the square of the depth, this takes a wave to exp(-4) on its way in and out.
    layer_.top_rate = static_cast<Real>(std::min(6 * lattice_sound_speed / thickness, 0.5));
    // Well below the frequency of the longest wave that the domain holds.
    layer_.following_rate = static_cast<Real>(0.3 * lattice_sound_speed /
                                              static_cast<double>(settings.grid.cells[axis]));
  }

  const AbsorbingLayer<Real>& layer() const { return layer_; }

  FieldAccess state() const {
    return stored_field("outflow_" + std::string(face_names[face_]), means_, owned_, 4, whole_);
  }

  // For stored populations. A step of stored moments does it on its way.
  void damp(const FlowView<Lattice, Real>& flow) const {
    static const std::string label = "kernos::lbm::absorb";
    const AbsorbingLayer<Real> layer = layer_;
    for_each_cell(
        label, owned_, KOKKOS_LAMBDA(const Index3& cell) {
          if (flow.label(cell) != 0) return;
          const Damping<Real> change = layer.damp(flow.layout().local(cell), flow.moments(cell));
          const Site site = flow.populations.site_of(cell);
          auto f = flow.streamed(site);
          unroll<Lattice::size>([&](auto i) { f[i] += share_of<Lattice, i>(change); });
          flow.set_streamed(site, flow.next_phase, f);
        });
  }

  // Public only because nvcc wants that of a function with a kernel in it.
  template <class Flow>
  void follow(const Flow& flow) const {
    const AbsorbingLayer<Real> layer = layer_;
    for_each_cell(
        "kernos::lbm::start_means", owned_, KOKKOS_LAMBDA(const Index3& cell) {
          if (flow.label(cell) == 0) layer.damp(flow.layout().local(cell), flow.moments(cell));
        });
  }

 private:
  int face_;
  Box whole_;
  Box owned_;
  Array<Real> means_;
  AbsorbingLayer<Real> layer_{};
};

}  // namespace kernos::lbm
