// The two fluids between steps, as reports, files and programs see them.
#pragma once

#include "kernos/device/reduce.hpp"
#include "kernos/device/transfer.hpp"
#include "kernos/lbm/two_fluids/contours.hpp"
#include "kernos/lbm/two_fluids/places.hpp"
#include "kernos/lbm/two_fluids/rule.hpp"
#include "kernos/lbm/two_fluids/scales.hpp"
#include "kernos/lbm/two_fluids/solver.hpp"

namespace kernos::two_fluids {

template <class Lattice, class Real>
struct Readout {
  using Cells = CellArrays<Lattice::dimensions, Real>;
  Places<Lattice> places;
  Cells cells;
  Rule<Lattice::dimensions, Real> rule;
  Scales scales;

  KERNOS_INLINE lbm::CellState operator()(const Index3& cell) const {
    if (places.label(cell) != 0) return {{}, scales.base_pressure, places.label(cell)};
    const Cell<Real> own = cells.load(places.place_of(cell));
    return {times(as_vector(own.velocity), scales.velocity),
            scales.base_pressure + static_cast<double>(own.pressure) * scales.stress};
  }

  // The second fluid's.
  KERNOS_INLINE double fraction(const Index3& cell) const {
    if (places.label(cell) != 0) return 0;
    return within(0.0, 1.0,
                  scales.swapped(static_cast<double>(cells.load(places.place_of(cell)).fraction)));
  }

  // Calls change(cell's values) unless it is solid.
  template <class Change>
  KERNOS_INLINE void edit(const Index3& cell, const Change& change) const {
    if (places.label(cell) != 0) return;
    Cell<Real> own = cells.load(places.place_of(cell));
    change(own);
    cells.store(places.place_of(cell), own);
  }

  // Velocity, pressure or fraction, as `Which` is 0, 1 or 2.
  FieldAccess field(int which) const {
    const Readout flow = *this;
    const auto get = KOKKOS_LAMBDA(const Index3& cell, Real* values) {
      const lbm::CellState state = flow(cell);
      if (which > 0)
        values[0] = static_cast<Real>(which == 1 ? state.pressure : flow.fraction(cell));
      for (int axis = 0; axis < 3 && which == 0; ++axis)
        values[axis] = static_cast<Real>(state.velocity[axis]);
    };
    const auto set = KOKKOS_LAMBDA(const Index3& cell, const Real* values) {
      const Scales& unit = flow.scales;
      const auto first = static_cast<double>(values[0]);
      flow.edit(cell, [&](Cell<Real>& own) {
        for (int axis = 0; axis < 3 && which == 0; ++axis)
          own.velocity[axis] = values[axis] / static_cast<Real>(unit.velocity);
        if (which == 1)
          own.pressure = static_cast<Real>((first - unit.base_pressure) / unit.stress);
        if (which < 2) return;
        own.fraction = static_cast<Real>(unit.swapped(within(0.0, 1.0, first)));
        own.distance = distance_of(own.fraction);
      });
    };
    return field_of<Real>(std::array{"velocity", "pressure", "fraction"}.at(which),
                          which == 0 ? 3 : 1, get, set);
  }

  FieldAccess state() const {
    const Places<Lattice> all = places;
    const auto arrays = cells.arrays;
    const auto get = KOKKOS_LAMBDA(const Index3& cell, Real* values) {
      for (int k = 0; k < Cells::count; ++k)
        values[k] = all.label(cell) == 0 ? arrays(k, all.place_of(cell)) : 0;
    };
    const auto set = KOKKOS_LAMBDA(const Index3& cell, const Real* values) {
      for (int k = 0; k < Cells::count && all.label(cell) == 0; ++k)
        arrays(k, all.place_of(cell)) = values[k];
    };
    return field_of<Real>("two_fluids", Cells::count, get, set);
  }

  std::vector<Sketch> sketches(const Grid& grid) const {
    using Result = Reduction<2 * sketch_size>;
    const Readout flow = *this;
    const Box domain = grid.domain();
    const Result total = reduce_cells<Result>(
                             "kernos::two_fluids::sketch", grid.owned,
                             KOKKOS_LAMBDA(const Index3& cell, Result& partial) {
                               const lbm::CellState state = flow(cell);
                               if (state.label != 0) return;
                               add_to_sketch(partial.sum.data(), domain.offset_of(cell),
                                             times(state.velocity, 1 / flow.scales.velocity));
                               // This gives fluids that tension holds at rest a scale.
                               partial.sum[sketch_size - 1] +=
                                   1e-4 * static_cast<double>(flow.rule.tension);
                               add_to_sketch(&partial.sum[sketch_size], domain.offset_of(cell),
                                             std::array{flow.fraction(cell) - 0.5});
                             })
                             .over_ranks();
    std::vector<Sketch> list(2);
    for (int k = 0; k < 2 * sketch_size; ++k) list[k / sketch_size][k % sketch_size] = total.sum[k];
    return list;
  }
};

}  // namespace kernos::two_fluids
