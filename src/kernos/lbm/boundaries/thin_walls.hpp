// Bounce-back on links with fluid at both ends, for stored populations. What one cell has sent
// lies in the slot in which the other awaits its answer, so all links read before any writes.
#pragma once

#include "kernos/lbm/readout/flow_view.hpp"

namespace kernos::lbm {

// The first `count` of the flow's trips. `links` and `wall_momentum` are the whole lists.
template <class Lattice, class Real>
void bounce_off_thin_walls(const FlowView<Lattice, Real>& flow, const Link* links,
                           const double* wall_momentum, std::int64_t count) {
  static const std::string label = "kernos::lbm::thin_walls";
  const Phase finished = after(flow.next_phase);
  for_each_index(
      label, count, KOKKOS_LAMBDA(std::int64_t k) {
        const Link link = links[flow.first_trip + k];
        const Real sent = flow.in_slot(link, true, finished);
        const Real twice = 2 * static_cast<Real>(link.fraction);
        const Real other =
            twice == 1 ? 0 : flow.in_slot(link, false, twice < 1 ? flow.next_phase : finished);
        const auto wall =
            static_cast<Real>(wall_momentum == nullptr ? 0 : wall_momentum[flow.first_trip + k]);
        flow.trips[k] = {sent, interpolated_bounce_back(twice, sent, other, wall)};
      });
}

// Puts what comes back where the next step looks for it.
template <class Lattice, class Real>
void end_trips(const FlowView<Lattice, Real>& flow, const Link* links, std::int64_t count) {
  static const std::string label = "kernos::lbm::end_trips";
  for_each_index(
      label, count, KOKKOS_LAMBDA(std::int64_t k) {
        const auto slot = flow.slot_of(links[flow.first_trip + k], true, flow.next_phase);
        flow.populations.slots().set_entry(slot.first, slot.second, flow.trips[k][1]);
      });
}

}  // namespace kernos::lbm
