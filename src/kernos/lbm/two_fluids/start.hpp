// The kernels that place the two fluids at the start.
#pragma once

#include "kernos/device/device_formula.hpp"
#include "kernos/device/reduce.hpp"
#include "kernos/lbm/two_fluids/contours.hpp"
#include "kernos/lbm/two_fluids/places.hpp"
#include "kernos/lbm/two_fluids/scales.hpp"

namespace kernos::two_fluids {

// The second fluid goes where a *height* is above some level. Until then, heights are kept in the
// cells' distances.
template <class Lattice, class Real>
struct Starter {
  using Cells = CellArrays<Lattice::dimensions, Real>;
  Places<Lattice> places;
  Grid grid;

  // Calls body(cell, place) for the owned cells of fluid.
  template <class Body>
  void for_each_fluid_cell(const Body& body) const {
    const Places<Lattice> all = places;
    for_each_cell(
        "kernos::two_fluids::start", grid.owned, KOKKOS_LAMBDA(const Index3& cell) {
          if (all.label(cell) == 0) body(cell, all.place_of(cell));
        });
  }

  void set_heights(const Formula& formula, const Cells& cells) const {
    const DeviceFormula height(formula);
    const Grid whole = grid;
    for_each_fluid_cell(KOKKOS_LAMBDA(const Index3& cell, Offset place) {
      cells.distance(place) = static_cast<Real>(height(whole.centre(cell), 0));
    });
    wait_for_device();
  }

  // One sweep of Jacobi's for a source that the walls absorb. That is greatest in wide pores.
  void spread_heights(Real source, const Cells& from, const Cells& to) const {
    const Places<Lattice> all = places;
    for_each_fluid_cell(KOKKOS_LAMBDA(const Index3& cell, Offset place) {
      const Around<Lattice> around = all.around(cell);
      Real sum = from.distance(place);
      for (int i = 1; i < Lattice::size; ++i)
        sum += around.is_open(i) ? from.distance(around.at[i]) : 0;
      to.distance(place) = source + sum / Lattice::size;
    });
  }

  // Returns the saturation, and the least and greatest height.
  std::array<double, 3> fill_above(double level, const Scales& scales, const Cells& from,
                                   const Cells& to) const {
    using Result = Reduction<2, 2>;
    const Places<Lattice> all = places;
    const Result total =
        reduce_cells<Result>(
            "kernos::two_fluids::fill", grid.owned,
            KOKKOS_LAMBDA(const Index3& cell, Result& partial) {
              if (all.label(cell) != 0) return;
              const Around<Lattice> around = all.around(cell);
              const auto above = [&](Offset place) {
                return static_cast<double>(from.distance(place)) - level;
              };
              const double own = above(around.own());
              const double slope = size_of(Differences<Lattice, double>(around, above).gradient());
              // Where a height is flat at the level, as the 0 of a comparison is, it is not above.
              bool has_lower = false;
              for (int i = 1; i < Lattice::size; ++i)
                has_lower = has_lower || (around.is_open(i) && above(around.at[i]) < 0);
              const double share = own == 0 && !has_lower
                                       ? 0
                                       : within(0.0, 1.0, 0.5 + own / at_least(1e-300, slope));
              const auto fraction = static_cast<Real>(scales.swapped(share));
              to.store(around.own(), {fraction, distance_of(fraction), 0, {}, {}});
              // Whole numbers add up alike on any ranks.
              partial.sum[0] += std::floor(share * 65536 + 0.5);
              partial.sum[1] += 65536;
              partial.raise(0, -(own + level));
              partial.raise(1, own + level);
            })
            .over_ranks();
    return {total.sum[0] / total.sum[1], -total.maximum[0], total.maximum[1]};
  }

  // Gives the cells their velocity, and their pressure if there is a formula for it.
  void set_flow(const lbm::Settings& settings, const Scales& scales, const Cells& cells) const {
    const VectorFormula& given = settings.initial_velocity;
    const FormulaList list({given[0], given[1], given[2], settings.initial_pressure});
    const FormulaView formulas = list.view();
    const Grid whole = grid;
    for_each_fluid_cell(KOKKOS_LAMBDA(const Index3& cell, Offset place) {
      const Vector3 at = whole.centre(cell);
      Cell<Real> own = cells.load(place);
      own.stress = {};
      for (int axis = 0; axis < 3; ++axis)
        own.velocity[axis] = static_cast<Real>(formulas(axis, at, 0) / scales.velocity);
      if (formulas.has(3))
        own.pressure =
            static_cast<Real>((formulas(3, at, 0) - scales.base_pressure) / scales.stress);
      cells.store(place, own);
    });
    wait_for_device();
  }

  // Takes the heavy fluid's mean off all pressures, and returns it. That fluid then has the volume
  // that its fraction shows.
  double centre_pressure(const Cells& cells) const {
    const Places<Lattice> all = places;
    const auto [weighted, volume] = reduce_cells<Reduction<2>>(
                                        "kernos::two_fluids::mean_pressure", grid.owned,
                                        KOKKOS_LAMBDA(const Index3& cell, Reduction<2>& partial) {
                                          if (all.label(cell) != 0) return;
                                          const Cell<Real> own = cells.load(all.place_of(cell));
                                          partial.sum[0] += static_cast<double>(own.fraction) *
                                                            static_cast<double>(own.pressure);
                                          partial.sum[1] += static_cast<double>(own.fraction);
                                        })
                                        .over_ranks()
                                        .sum;
    // Rounded, since the sum's last digits depend on the ranks.
    const auto mean =
        static_cast<Real>(volume > 1 ? std::round(weighted / volume * 0x1p30) / 0x1p30 : 0);
    for_each_fluid_cell(KOKKOS_LAMBDA(const Index3& /*cell*/, Offset place) {
      Cell<Real> own = cells.load(place);
      own.pressure -= mean;
      cells.store(place, own);
    });
    return static_cast<double>(mean);
  }
};

}  // namespace kernos::two_fluids
