// The layer in front of an outflow face. It damps pressure and velocity alike towards their
// running means: the first keeps its impedance that of the fluid, so sound enters it without an
// echo, and the second leaves a steady flow untouched.
#pragma once

#include "kernos/device/transfer.hpp"
#include "kernos/lbm/readout/flow_view.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
class Absorber {
 public:
  Absorber(const Settings& settings, int face, const FlowView<Lattice, Real>& flow)
      : face_(face),
        layer_(settings.absorbing_layer(face)),
        owned_(overlap(layer_, settings.grid.owned)),
        means_(allocate<Real>("kernos::lbm::running_means", 4 * owned_.size())) {
    const auto thickness = static_cast<double>(layer_.extent(axis_of(face)));
    // Rising as the square of the depth, this takes a wave to exp(-4) on its way in and out.
    top_rate_ = static_cast<Real>(std::min(6 * lattice_sound_speed / thickness, 0.5));
    // Well below the frequency of the longest wave that the domain holds.
    following_rate_ = static_cast<Real>(0.3 * lattice_sound_speed /
                                        static_cast<double>(settings.grid.cells[axis_of(face)]));
    fill(means_, 0);
    relax(flow, 0, 1);
  }

  void damp(const FlowView<Lattice, Real>& flow) const { relax(flow, top_rate_, following_rate_); }

  FieldAccess state() const {
    return stored_field("outflow_" + std::string(face_names[face_]), means_, owned_, 4, layer_);
  }

  // Public only because nvcc wants that of a function with a kernel in it.
  void relax(const FlowView<Lattice, Real>& flow, Real top_rate, Real following_rate) const {
    static const std::string label = "kernos::lbm::absorb";
    const int axis = axis_of(face_);
    const std::int64_t outside = is_high(face_) ? layer_.low[axis] - 1 : layer_.high[axis];
    const Real per_thickness = 1 / static_cast<Real>(layer_.extent(axis));
    const Box owned = owned_;
    Real* const means = means_.data();
    for_each_cell(
        label, owned, KOKKOS_LAMBDA(const Index3& cell) {
          if (flow.label(cell) != 0) return;
          const Moments<Real> state = flow.moments(cell);
          const Real depth = static_cast<Real>(cell[axis] - outside) * per_thickness;
          std::array<Real, 4> change{state.velocity[0], state.velocity[1], state.velocity[2],
                                     state.excess_density};
          for (int k = 0; k < 4; ++k) {
            Real& mean = means[k * owned.size() + owned.offset_of(cell)];
            const Real deviation = change[k] - mean;
            mean += following_rate * deviation;
            change[k] = -top_rate * depth * depth * deviation;
          }
          const Site site = flow.populations.site_of(cell);
          auto f = flow.streamed(site);
          unroll<Lattice::size>([&](auto i) {
            f[i] +=
                static_cast<Real>(weight<Lattice, i>) *
                (change[3] + 3 * along<Lattice, i>(std::array{change[0], change[1], change[2]}));
          });
          flow.set_streamed(site, flow.next_phase, f);
        });
  }

 private:
  int face_;
  Box layer_;
  Box owned_;
  Array<Real> means_;
  Real top_rate_;
  Real following_rate_;
};

}  // namespace kernos::lbm
