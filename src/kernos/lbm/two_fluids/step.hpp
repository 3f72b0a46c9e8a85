// The two kernels of a step. The first finds the contours; the second reads those and one copy of
// the cells, and writes the other.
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

  bool is_plain(const Around<Lattice>& around) const { return around.open == around.all_open; }

  void fetch(Offset own, Offset farthest) const {
    prefetch(&cells.distance(farthest));
    contours.arrays.fetch(own);
  }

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
  using Value = Real;
  Rule<Lattice::dimensions, Real> rule;
  CellArrays<Lattice::dimensions, Real> from, to;
  ContourArrays<Lattice::dimensions, Real> contours;

  KERNOS_SHARED void operator()(const Around<Lattice>& around, Anywhere /*where*/) const {
    finish(around.own(), sum_one_cell(around));
  }
  KERNOS_INLINE void operator()(const Around<Lattice>& around, Interior /*where*/) const {
    finish(around.own(), sum_open_links(around));
  }
  KERNOS_INLINE void operator()(const Around<Lattice>& around, Plain /*where*/) const {
    finish(around.own(), sum_open_links<true>(around));
  }

  // Whether there is no trace of a second fluid around it, as in most of a bubble's liquid.
  bool is_plain(const Around<Lattice>& around) const {
    const Real own = from.fraction(around.own());
    Real traces = std::abs(own * (1 - own));
    unroll<Lattice::size>([&](auto i) { traces += std::abs(from.fraction(around.at[i]) - own); });
    return traces == 0;
  }

  void fetch(Offset own, Offset farthest) const {
    from.arrays.fetch(farthest);
    contours.arrays.fetch(farthest);
    to.arrays.fetch(own);
  }

  KERNOS_SHARED LinkSums<Real> sum_one_cell(const Around<Lattice>& around) const {
    return sum_open_links(around);
  }

  KERNOS_INLINE void finish(Offset place, const LinkSums<Real>& sums) const {
    to.store(place, rule.next(from.load(place), contours.load(place), sums));
  }

 private:
  // Nothing flows along a closed link, which is all that a still wall needs.
  template <bool IsPure = false>
  KERNOS_INLINE LinkSums<Real> sum_open_links(const Around<Lattice>& around) const {
    const Cell<Real> own = from.load(around.own());
    const Contour<Real> here = contours.load(around.own());
    LinkSums<Real> sums;
    const auto volume_along = [&]<int I>(Way<Lattice, I, Real> way) {
      const Cell<Real> other = from.load(around.at[I]);
      const LinkFlow<Real> flow =
          rule.template flow<IsPure>(way, own, here, other, contours.load(around.at[I]));
      const auto share = bit_as<Real>(around.open, I);
      if constexpr (!IsPure)
        sums.template add_excess<Lattice::dimensions>(share * flow.excess, other.velocity);
      return share * flow.volume;
    };
    lbm::for_each_pair<Lattice>([&](auto i) {
      const Real forth = volume_along(Way<Lattice, i, Real>{});
      sums.add_volumes(Way<Lattice, i, Real>{}, forth, volume_along(Way<Lattice, i + 1, Real>{}));
    });
    return sums;
  }
};

}  // namespace kernos::two_fluids
