// The two kernels of a step. The first finds the contours; the second reads those and one copy of
// the cells, and writes the other. In the dense layout a CPU orders that work as cpu_step.hpp says.
#pragma once

#include "kernos/lbm/two_fluids/contours.hpp"
#include "kernos/lbm/two_fluids/places.hpp"
#include "kernos/lbm/two_fluids/rule.hpp"

namespace kernos::two_fluids {

template <class Lattice, class Real>
struct ContourStep {
  using Value = Real;
  CellArrays<Lattice::dimensions, Real> cells;
  ContourArrays<Lattice::dimensions, Real> walls, contours;

  KERNOS_SHARED void operator()(const Around<Lattice>& around, Anywhere /*where*/) const {
    find(around, around.open != around.all_open);
  }
  KERNOS_INLINE void operator()(const Around<Lattice>& around, Interior /*where*/) const {
    find(around, true);
  }
  KERNOS_INLINE void operator()(const Around<Lattice>& around, Plain /*where*/) const {
    find(around, false);
  }

  void fetch(Offset own, Offset farthest) const {
    prefetch(&cells.distance(farthest));
    contours.arrays.fetch(own);
  }
  void fetch_at_wall(Offset own) const { walls.arrays.fetch(own); }

 private:
  KERNOS_INLINE void find(const Around<Lattice>& around, bool may_be_at_wall) const {
    Differences<Lattice, Real> changes(around, [&](Offset place) { return cells.distance(place); });
    if (may_be_at_wall) {
      const auto [normal, cotangent] = walls.load(around.own());
      changes.close(normal, cotangent);
    }
    contours.store(around.own(), changes.contour(cells.distance(around.own())));
  }
};

template <class Lattice, class Real>
struct FlowStep {
  Rule<Lattice::dimensions, Real> rule;
  CellArrays<Lattice::dimensions, Real> from, to;
  ContourArrays<Lattice::dimensions, Real> contours;

  KERNOS_SHARED void operator()(const Around<Lattice>& around, Anywhere /*where*/) const {
    to.store(around.own(), next(around.own(), sum_one_cell(around)));
  }

  // Along the first direction of a pair. Both its ends ask for a link that way round, and so get
  // the same bits.
  template <int I, bool IsPure = false>
  KERNOS_INLINE LinkFlow<Real> flow(Offset start, Offset end) const {
    return rule.template flow<IsPure>(Way<Lattice, I, Real>{}, from.load(start),
                                      contours.load(start), from.load(end), contours.load(end));
  }

  KERNOS_SHARED LinkSums<Real> sum_one_cell(const Around<Lattice>& around) const {
    return sum_links(around, [&]<int I>(Way<Lattice, I, Real> /*way*/) {
      if constexpr (I % 2 == 1) {
        return flow<I>(around.own(), around.at[I]);
      } else {
        return flow<I - 1>(around.at[I], around.own()).reversed();
      }
    });
  }

  // Of flow_along(way). Nothing flows along a closed link, which is all that a still wall needs.
  template <class FlowAlong>
  KERNOS_INLINE LinkSums<Real> sum_links(const Around<Lattice>& around,
                                         const FlowAlong& flow_along) const {
    LinkSums<Real> sums;
    const auto volume_along = [&]<int I>(Way<Lattice, I, Real> way) {
      const LinkFlow<Real> outwards = flow_along(way);
      const auto share = bit_as<Real>(around.open, I);
      sums.template add_excess<Lattice::dimensions>(share * outwards.excess,
                                                    from.load(around.at[I]).velocity);
      return share * outwards.volume;
    };
    lbm::for_each_pair<Lattice>([&](auto i) {
      keep_loads_above();  // a GPU has no registers for all the neighbours at once
      const Real forth = volume_along(Way<Lattice, i, Real>{});
      sums.add_volumes(Way<Lattice, i, Real>{}, forth, volume_along(Way<Lattice, i + 1, Real>{}));
    });
    return sums;
  }

  KERNOS_INLINE Cell<Real> next(Offset place, const LinkSums<Real>& sums) const {
    return rule.next(from.load(place), contours.load(place), sums);
  }
};

}  // namespace kernos::two_fluids
