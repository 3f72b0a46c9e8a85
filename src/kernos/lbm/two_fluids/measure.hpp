// The reduction behind a report.
#pragma once

#include "kernos/lbm/two_fluids/readout.hpp"

namespace kernos::two_fluids {

// The entries of its sums and maxima. Those of a fluid come twice, the light one's first.
struct Entry {
  static constexpr int volume = 0, position = 1, velocity = 4, per_fluid = 7;
  static constexpr int held = 14, area = 15, energy = 16, mass = 17, sums = 18;
  static constexpr int least = 0, greatest = 2, speed = 4, diverged = 5, small = 6, maxima = 7;
};
using Totals = Reduction<Entry::sums, Entry::maxima>;

// In a drop's middle the distance peaks, at a little under its radius.
template <class Lattice, class Real>
KERNOS_INLINE bool is_small_drop(const Readout<Lattice, Real>& flow,
                                 const Around<Lattice>& around) {
  const Real own = flow.cells.distance(around.own());
  if (around.open != around.all_open || !(std::abs(own) < least_radius - 1)) return false;
  int higher = 0, lower = 0;
  for (int i = 1; i < Lattice::size; ++i) {
    const Real rise = flow.cells.distance(around.at[i]) - own;
    higher += rise > 0 ? 1 : 0;
    lower += rise < 0 ? 1 : 0;
  }
  // A faint wisp is no drop.
  return (higher == 0 && lower > 0 && own > -2) || (lower == 0 && higher > 0 && own < 2);
}

template <class Lattice, class Real>
KERNOS_SHARED void measure_cell(const Readout<Lattice, Real>& flow, const Index3& cell,
                                double number, Totals& totals) {
  const Around<Lattice> around = flow.places.around(cell);
  const Cell<Real> own = flow.cells.load(around.own());
  const Vector3 at = as_vector(cell);
  const Vector3 u = as_vector(own.velocity);
  const auto heavy = static_cast<double>(own.fraction);
  const auto pressure = static_cast<double>(own.pressure);
  unroll<2>([&](auto fluid) {
    const double share = fluid == 1 ? heavy : 1 - heavy;
    totals.sum[Entry::per_fluid * fluid + Entry::volume] += share;
    unroll<3>([&](auto axis) {
      totals.sum[Entry::per_fluid * fluid + Entry::position + axis] += share * at[axis];
      totals.sum[Entry::per_fluid * fluid + Entry::velocity + axis] += share * u[axis];
    });
    if (share < 0.999) return;
    const double whole = pressure + dot(as_vector(flow.rule.head), at);
    totals.raise(Entry::least + fluid, -whole);
    totals.raise(Entry::greatest + fluid, whole);
  });
  totals.sum[Entry::held] += heavy * Rule<Lattice::dimensions, double>::capacity(pressure);
  const Differences<Lattice, Real> changes(
      around, [&](Offset place) { return flow.cells.fraction(place); });
  totals.sum[Entry::area] += static_cast<double>(size_of(changes.gradient()));
  const auto density = static_cast<double>(flow.rule.density(own.fraction));
  totals.sum[Entry::energy] += density * dot(u, u) / 2;
  totals.sum[Entry::mass] += density;
  totals.raise(Entry::speed, dot(u, u));
  if (!(dot(u, u) < 1.0 / 3 && std::abs(heavy - 0.5) < 1)) totals.raise(Entry::diverged, -number);
  if (is_small_drop(flow, around)) totals.raise(Entry::small, -number);
}

template <class Lattice, class Real>
Measurement measure_fluids(const Readout<Lattice, Real>& flow, const Settings& settings) {
  const Grid& grid = settings.flow.grid;
  const Box domain = grid.domain();
  const Scales& scales = flow.scales;
  const Totals totals =
      reduce_cells<Totals>(
          "kernos::two_fluids::measure", grid.owned,
          KOKKOS_LAMBDA(const Index3& cell, Totals& partial) {
            if (flow.places.label(cell) == 0)
              measure_cell(flow, cell, static_cast<double>(domain.offset_of(cell)), partial);
          })
          .over_ranks();

  Measurement result;
  for (int fluid = 0; fluid < 2; ++fluid) {
    FluidState& state = result.fluids[scales.is_second_heavy ? fluid : 1 - fluid];
    const double* const sums = &totals.sum[Entry::per_fluid * fluid];
    const auto vector = [&](int first) {
      return Vector3{sums[first], sums[first + 1], sums[first + 2]};
    };
    // What is kept in a closed domain is the volume at the first pressure.
    const double squeezed =
        settings.is_closed() ? totals.sum[Entry::held] - totals.sum[Entry::per_fluid] : 0;
    state.volume = (sums[Entry::volume] + (fluid == 1 ? squeezed : -squeezed)) * scales.volume;
    state.flux =
        times(vector(Entry::velocity), scales.velocity / static_cast<double>(domain.size()));
    if (sums[Entry::volume] < 1) continue;
    state.centroid = plus(grid.centre(Index3{}),
                          times(vector(Entry::position), scales.length / sums[Entry::volume]));
    state.velocity = times(vector(Entry::velocity), scales.velocity / sums[Entry::volume]);
    const double modulus = (fluid == 1 ? 1 : static_cast<double>(flow.rule.light)) / 3;
    if (std::isfinite(totals.maximum[Entry::least + fluid]))
      state.compression = {-totals.maximum[Entry::least + fluid] / modulus,
                           totals.maximum[Entry::greatest + fluid] / modulus};
  }
  result.interface_area = totals.sum[Entry::area] * scales.volume / scales.length;
  result.kinetic_energy =
      totals.sum[Entry::energy] / totals.sum[Entry::mass] * scales.velocity * scales.velocity;
  result.top_speed = std::sqrt(std::max(totals.maximum[Entry::speed], 0.0)) * scales.velocity;
  const auto first_cell = [&](int entry) -> std::optional<Index3> {
    if (!std::isfinite(totals.maximum[entry])) return std::nullopt;
    return domain.cell_at(static_cast<std::int64_t>(-totals.maximum[entry]));
  };
  result.diverged_cell = first_cell(Entry::diverged);
  result.small_drop = first_cell(Entry::small);
  return result;
}

}  // namespace kernos::two_fluids
