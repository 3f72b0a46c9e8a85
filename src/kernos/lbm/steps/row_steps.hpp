// A CPU's collide-and-stream kernel for the dense layout. Like a GPU's, it reads no flags.
#pragma once

#include "kernos/device/wavefront.hpp"
#include "kernos/lbm/steps/row_links.hpp"
#include "kernos/lbm/steps/stepper.hpp"
#include "kernos/lbm/steps/vector_run.hpp"

namespace kernos::lbm {

template <class Lattice, class Real, Width Known>
struct RowKernel {
  Populations<Lattice, Real> populations;
  CpuRule<Lattice, Real> rule;
  Fluid<Lattice, Real> fluid;
  FaceRules<Lattice, Real> faces;
  Phase phase;
  RowLinks<Lattice, Real>* links = nullptr;  // if bounce-back is left to this kernel

  struct Row {
    Site site;
    int y, z;
    int interior_begin, interior_end;
  };

  Row row(int y, int z) const {
    const Site site = populations.row_site(y, z);
    if (phase == Phase::odd) populations.template prefetch_row_ends<Known>(site);
    faces.prefetch_row_ends(y, z);
    const auto end_cells = [&](int face) {
      return Known == Width::half && is_driven(face) ? 1 : 0;
    };
    const int end = populations.layout().axes[0].cells - end_cells(1);
    return {site, y, z, end_cells(0), (site.faces & faces.driven) != 0 ? 0 : end};
  }

  template <class Update>
  void around(const Row& in, int begin, int end, const Update& update_all) const {
    if (links != nullptr)
      links->template give_back<Known>(in.site.cell + begin, in.site.cell + end, phase);
    update_all();
    if (links != nullptr)
      links->template keep<Known>(in.site.cell + begin, in.site.cell + end, phase);
  }

  void update_run(const Row& in, int begin, int end) const {
    const bool has_first = Known == Width::full && is_driven(0) && begin == 0;
    const bool has_last =
        Known == Width::full && is_driven(1) && end == populations.layout().axes[0].cells;
    const Moments<Real> first = has_first ? receive<0>(in, 0) : Moments<Real>{};
    const Moments<Real> last = has_last ? receive<1>(in, end - 1) : Moments<Real>{};
    VectorRun<Lattice, Real, Known>(populations, in.site, phase).step(begin, end, rule);
    if (has_first) send<0>(in, 0, first);
    if (has_last) send<1>(in, end - 1, last);
  }

  bool is_driven(int face) const { return (faces.driven & bit_of(face)) != 0; }

  // A face across x is served through its cell's slots, so that the cell can collide in a vector.
  // Half precision cannot do so, as the face wants what was sent before it is rounded.
  template <int FaceIndex>
  KERNOS_FLATTEN Moments<Real> receive(const Row& in, int x) const {
    const Site site = populations.site_in_row(in.site, x, true);
    Distribution<Lattice, Real> f = populations.template load<Known>(site, phase);
    faces.template receive_from<FaceIndex>(
        site.faces, {x, in.y, in.z}, phase, [&](int /*face*/, auto i, Real value) {
          f[i] = value;
          *populations.template address<Width::full, opposite(i)>(site, phase) = value;
        });
    return fluid.moments(f);
  }

  template <int FaceIndex>
  KERNOS_FLATTEN void send(const Row& in, int x, const Moments<Real>& state) const {
    const Site site = populations.site_in_row(in.site, x, true);
    faces.template set_incoming_on<FaceIndex>(
        {x, in.y, in.z}, phase, reversed(populations.template load<Known>(site, phase)), state);
  }

  void update(const Row& in, int x, Anywhere /*where*/) const {
    const Site site = populations.site_in_row(in.site, x, true);
    apply_with_faces<Known>(rule, faces, populations.template load<Known>(site, phase),
                            {site.cell, {x, in.y, in.z}, site.faces}, phase, [&](const auto& f) {
                              populations.template store<Known>(site, phase, f);
                            });
  }
};

// Several steps while the rows are in the cache. A cell shares its slots only with its neighbours,
// which is all that a wavefront asks.
template <class Lattice, class Real, Width Known>
Stepper::Many wavefront_steps(const Grid& grid, RowKernel<Lattice, Real, Known> kernel,
                              const BounceBack<Lattice, Real>& bounce_back) {
  const Layout& layout = kernel.populations.layout();
  // Longer rows spill into the last-level cache, which still beats the memory.
  const std::int64_t bytes_per_row = std::min<std::int64_t>(
      layout.axes[0].cells * Lattice::size * sizeof(Stored<Real, Known>), 12 << 10);
  const Wavefront wavefront(layout.extents(), grid.sides_with_ghosts(), layout.wrapping_axes(),
                            bytes_per_row);
  const auto links = bounce_back.count == 0
                         ? nullptr
                         : std::make_shared<RowLinks<Lattice, Real>>(layout, bounce_back);
  kernel.links = links.get();
  return [wavefront, links, bounce_back, kernels = std::array{kernel, kernel}](
             Phase phase, int count, const Stepper::Share& share) mutable {
    static const std::string label = "kernos::lbm::wave_steps";
    if (links) links->forget();
    while (count > 0) {
      kernels[0].phase = phase;
      kernels[1].phase = after(phase);
      count -=
          wavefront.advance(label, kernels, count, [&](int /*step*/, const ranks::Work& meanwhile) {
            share(std::exchange(phase, after(phase)), meanwhile);
          });
    }
    bounce_back.run(after(phase));
  };
}

template <Width Known, class Lattice, class Real>
Stepper cpu_stepper(const Settings& settings, const FlowView<Lattice, Real>& flow,
                    const BounceBack<Lattice, Real>& bounce_back,
                    const CpuRule<Lattice, Real>& rule) {
  const RowKernel<Lattice, Real, Known> even{flow.populations, rule, flow.fluid, flow.faces,
                                             Phase::even};
  const RowKernel<Lattice, Real, Known> odd{flow.populations, rule, flow.fluid, flow.faces,
                                            Phase::odd};
  Stepper stepper = stepper_by_zones(settings.grid, even, odd);
  stepper.many = wavefront_steps(settings.grid, even, bounce_back);
  return stepper;
}

}  // namespace kernos::lbm
