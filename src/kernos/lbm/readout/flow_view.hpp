// The view of a flow whose populations are stored.
#pragma once

#include "kernos/lbm/readout/cell_view.hpp"
#include "kernos/lbm/storage/fluid_fields.hpp"
#include "kernos/lbm/storage/sparse_populations.hpp"

namespace kernos::lbm {

template <class LatticeType, class RealType>
struct FlowView : CellView<FlowView<LatticeType, RealType>> {
  using Lattice = LatticeType;
  using Real = RealType;

  Populations<Lattice, Real> populations;  // gives only the sites if the layout is sparse
  SparsePopulations<Lattice, Real> sparse;
  Fluid<Lattice, Real> fluid;
  FluidFields<Real> fluid_fields;
  FaceRules<Lattice, Real> faces;
  Units units;
  Phase next_phase;
  geometry::LabelView label;
  // For the links from `first_trip` on, which end at thin walls and openings: what the last step
  // sent along each, and what came back.
  std::array<Real, 2>* trips = nullptr;
  std::int64_t first_trip = 0;

  KERNOS_INLINE const Layout& layout() const { return populations.layout(); }

  // The cell's place in the arrays, or -1 if the layout leaves it out.
  KERNOS_INLINE std::int64_t place_of(const Index3& cell) const {
    const std::int64_t offset = populations.layout().offset_of(cell);
    if (!sparse.is_used()) return offset;
    return sparse.index.holds(offset) ? std::int64_t{sparse.index.number(offset)} : -1;
  }

  // For a fluid cell.
  KERNOS_INLINE Fluid<Lattice, Real> fluid_in(const Index3& cell) const {
    if (!fluid_fields.is_used()) return fluid;
    return fluid_fields.at(static_cast<Offset>(place_of(cell)), fluid);
  }

  // Before the faces have their say.
  KERNOS_INLINE Distribution<Lattice, Real> streamed(const Site& site) const {
    return sparse.is_used() ? streamed_sparse(site) : populations.load(site, next_phase);
  }

  KERNOS_INLINE Distribution<Lattice, Real> bounced(const Index3& cell) const {
    return streamed(populations.site_of(cell));
  }

  KERNOS_SHARED Distribution<Lattice, Real> streamed_sparse(const Site& site) const {
    if (!sparse.index.holds(site.cell)) return {};
    return sparse.load(sparse.cell(sparse.index.number(site.cell), next_phase));
  }

  // What the cell starts its next step with.
  KERNOS_INLINE Distribution<Lattice, Real> distribution(const Index3& cell) const {
    const Site site = populations.site_of(cell);
    auto f = streamed(site);
    if ((site.faces & faces.driven) != 0) take_incoming(f, site.faces, cell);
    return f;
  }

  KERNOS_SHARED void take_incoming(Distribution<Lattice, Real>& f, unsigned touched,
                                   const Index3& cell) const {
    faces.take_incoming(f, touched, populations.layout().local(cell), next_phase,
                        populations.slots().template is_half<Width::any>());
  }

  KERNOS_SHARED Moments<Real> moments(const Index3& cell) const {
    const auto f = distribution(cell);
    return fluid_in(cell).moments(f);
  }

  // What streamed() is to give in that phase, in the dense layout.
  KERNOS_SHARED void set_streamed(const Site& site, Phase phase,
                                  const Distribution<Lattice, Real>& f) const {
    populations.store(site, phase, reversed(f));
  }

  // Sets the distribution.
  KERNOS_SHARED void assign(const Index3& cell, const Distribution<Lattice, Real>& f,
                            Phase phase = Phase::even) const {
    const Site site = populations.site_of(cell);
    if (!sparse.is_used()) return set_streamed(site, phase, f);
    if (sparse.index.holds(site.cell)) sparse.assign(sparse.index.number(site.cell), f, phase);
  }

  // By the difference of two equilibria (Kupershtokh). What a face gives stays, and so does the
  // mass.
  KERNOS_SHARED void add_momentum(const Index3& cell, const std::array<Real, 3>& push) const {
    const Site site = populations.site_of(cell);
    auto f = streamed(site);
    const unsigned driven = site.faces & faces.driven;
    auto whole = f;
    if (driven != 0) take_incoming(whole, site.faces, cell);
    const Moments<Real> state = fluid.moments(whole);
    std::array<Real, 3> middle{};
    Real work = 0;
    unroll<Lattice::dimensions>([&](auto axis) {
      middle[axis] = state.velocity[axis] + push[axis] / (2 * state.inertia);
      work += middle[axis] * push[axis];
    });
    Real moved = 0;
    unroll<Lattice::size - 1>([&](auto before) {
      constexpr int i = before + 1;
      const Real gain = static_cast<Real>(3 * weight<Lattice, i>) *
                        (along<Lattice, i>(push) * (1 + 3 * along<Lattice, i>(middle)) - work);
      if ((driven & crossed<Lattice, opposite(i)>) != 0) return;
      f[i] += gain;
      moved += gain;
    });
    f[0] -= moved;
    assign(cell, f, next_phase);
  }

  // The array and the entry of the fluid cell's slot along a link, or against it.
  KERNOS_INLINE std::pair<int, Offset> slot_of(const Link& link, bool is_along, Phase phase) const {
    const int i = is_along ? link.direction : opposite(link.direction);
    if (sparse.is_used())
      return {i - 1 + i % 2, sparse.slot_of(sparse.index.number(link.fluid), i, phase)};
    if (phase == Phase::even || (is_along && link.end == Link::End::face))
      return {opposite(i), link.fluid};
    return {i, is_along ? link.solid : link.behind};
  }

  KERNOS_INLINE Real in_slot(const Link& link, bool is_along, Phase phase) const {
    const std::pair<int, Offset> slot = slot_of(link, is_along, phase);
    return populations.slots().entry(slot.first, slot.second);
  }

  // What went along a link into a body and what comes back, in either order. `place` is the link's.
  KERNOS_INLINE std::array<Real, 2> round_trip(const Link& link, const double* /*wall*/,
                                               std::int64_t place) const {
    if (place >= first_trip) return trips[place - first_trip];
    if (sparse.is_used()) return sparse.round_trip(link, next_phase);
    const Real even = populations.slots().entry(opposite(link.direction), link.fluid);
    return {even, link.via_mirror ? even : populations.slots().entry(link.direction, link.solid)};
  }
};

}  // namespace kernos::lbm
