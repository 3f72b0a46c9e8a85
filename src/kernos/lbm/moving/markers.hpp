// The immersed boundary: markers read the flow around them and push it, through the kernel of
// Roma, Peskin and Berger (1999). The force is direct, and scaled by how much of it comes back to
// the marker. That leaves no slip where it is smooth, however the markers crowd. What it falls
// short by elsewhere, as at a sharp edge, is added in the next step in place of iterating.
#pragma once

#include "kernos/lbm/moving/band.hpp"
#include "kernos/lbm/moving/pose.hpp"

namespace kernos::lbm {

// Sums over the fluid cells around a marker, by their shares.
struct Reading {
  double wetness;  // the shares alone
  double weight;
  Vector3 velocity;

  // Half of a step's force counts towards the velocity in that step, so it takes twice the slip.
  KERNOS_INLINE double gain() const { return weight > 0 ? 2 / weight : 0; }
  KERNOS_INLINE Vector3 slip(const Vector3& wanted) const {
    return minus(velocity, times(wanted, wetness));
  }
};

// Of a part's markers.
struct MarkerSums {
  // With the body's velocity V and spin W: they pull it by `pull`, less the inertia of these masses
  // times any change in V and W.
  Wrench pull;
  double mass = 0;
  Vector3 moment{};
  Matrix3 inertia{};
  Wrench inner_slip;
  double inner_wetness = 0;

  KERNOS_INLINE void add(const MarkerSums& other) {
    pull.add(other.pull);
    mass += other.mass;
    moment = plus(moment, other.moment);
    for (int row = 0; row < 3; ++row) inertia[row] = plus(inertia[row], other.inertia[row]);
    inner_slip.add(other.inner_slip);
    inner_wetness += other.inner_wetness;
  }
};

struct Markers {
  Grid grid;
  Band band;
  const Marker* list;
  const PartState* states;
  Reading* readings;
  Vector3* shortfalls;  // of velocity; like a reading, the part from this rank's cells

  KERNOS_INLINE void list_cell(unsigned offset) const {
    band.offsets[Kokkos::atomic_fetch_add(band.count, 1U)] = offset;
  }

  KERNOS_INLINE void claim_cells(std::int64_t k, bool lists) const {
    const Marker marker = list[k];
    visit_around(states[marker.part].now, marker, [&](unsigned offset, double share) {
      const unsigned weight =
          marker.is_inside ? 1 : 1 + static_cast<unsigned>(share * Band::weight_scale);
      if (!lists) return Kokkos::atomic_add(&band.map[offset], weight);
      if (Kokkos::atomic_fetch_add(&band.map[offset], weight) == 0) list_cell(offset);
    });
  }

  KERNOS_INLINE void read(std::int64_t k) const {
    const Marker marker = list[k];
    Reading sums{0, 0, times(shortfalls[k], -1)};
    visit_around(states[marker.part].now, marker, [&](unsigned offset, double share) {
      const unsigned entry = band.map[offset];
      if (entry == 0) return;
      const Band::Cell cell = band.cells[entry - 1];
      sums.wetness += term(share);
      sums.weight += term(share * cell.weight);
      for (int axis = 0; axis < 3; ++axis) sums.velocity[axis] += term(share * cell.velocity[axis]);
    });
    readings[k] = sums;
  }

  KERNOS_INLINE MarkerSums sum(const Chunk& chunk) const {
    const Pose pose = states[list[chunk.begin].part].now;
    MarkerSums sums;
    for (int k = chunk.begin; k < chunk.end; ++k) {
      const Reading reading = readings[k];
      const Vector3 arm = pose.turned(list[k].arm);
      const Wrench slip = Wrench::at(arm, reading.slip(pose.velocity_at(arm)));
      if (list[k].is_inside) {
        sums.inner_slip.add(slip);
        sums.inner_wetness += reading.wetness;
        continue;
      }
      const double mass = reading.gain() * reading.wetness * reading.wetness;
      sums.pull.add(slip, reading.gain() * reading.wetness);
      sums.mass += mass;
      sums.moment = plus(sums.moment, times(arm, mass));
      add_inertia(sums.inertia, mass, arm);
    }
    return sums;
  }

  KERNOS_INLINE void spread(std::int64_t k) const {
    const Marker marker = list[k];
    if (marker.is_inside) return;
    const Pose& pose = states[marker.part].pushing;
    const Vector3 force = times(force_of(k), Band::push_scale);
    visit_around(pose, marker, [&](unsigned offset, double share) {
      const unsigned entry = band.map[offset];
      for (int axis = 0; axis < 3; ++axis) {
        if (entry != 0 && axis < grid.dimensions)
          add_whole(band.pushes[entry - 1].momentum[axis], share * force[axis]);
      }
    });
  }

  // Once all have spread. A little is forgotten, or forces that cancel could grow without end.
  KERNOS_INLINE void find_shortfall(std::int64_t k) const {
    constexpr double kept = 0.9;
    const Marker marker = list[k];
    if (marker.is_inside) return;
    const Vector3 force = force_of(k);
    Vector3 sum{};
    visit_around(states[marker.part].pushing, marker, [&](unsigned offset, double share) {
      const unsigned entry = band.map[offset];
      if (entry == 0) return;
      const Band::Push push = band.pushes[entry - 1];
      for (int axis = 0; axis < 3; ++axis) {
        sum[axis] += term(kept / 2 * share *
                          (band.cells[entry - 1].weight * force[axis] -
                           value_of(push.momentum[axis]) / Band::push_scale));
      }
    });
    shortfalls[k] = sum;
  }

 private:
  // Terms on one grid of digits add up exactly, however the ranks share them.
  KERNOS_INLINE static double term(double value) { return value + 1536 - 1536; }

  KERNOS_INLINE Vector3 force_of(std::int64_t k) const {
    const Pose& pose = states[list[k].part].pushing;
    return times(readings[k].slip(pose.velocity_at(pose.turned(list[k].arm))), -readings[k].gain());
  }

  // The three cells nearest to a place on an axis. One that this rank does not own has no share.
  struct Line {
    std::array<unsigned, 3> indices{};
    std::array<double, 3> shares{};
  };

  KERNOS_INLINE Line line_at(int axis, double place) const {
    if (axis >= grid.dimensions) return {{}, {0, 1, 0}};
    const auto period = static_cast<double>(grid.cells[axis]);
    if (grid.periodic[axis]) place -= period * std::floor(place / period);
    Line line;
    if (!(place > -2 && place < period + 1)) return line;
    const double nearest = std::floor(place + 0.5);
    const double r = place - nearest;
    const double root = std::sqrt(1 - 3 * r * r);
    const Vector3 shares{(2 - 3 * r - root) / 6, (1 + root) / 3, (2 + 3 * r - root) / 6};
    const auto cells = static_cast<int>(grid.cells[axis]);
    unroll<3>([&](auto k) {
      int index = static_cast<int>(nearest) + k - 1;
      if (grid.periodic[axis] && (index < 0 || index >= cells)) index = (index + cells) % cells;
      if (index < grid.owned.low[axis] || index >= grid.owned.high[axis]) return;
      line.indices[k] = static_cast<unsigned>(index - grid.owned.low[axis]);
      line.shares[k] = shares[k];
    });
    return line;
  }

  // Calls visit(offset among the owned cells, share).
  template <class Visit>
  KERNOS_INLINE void visit_around(const Pose& pose, const Marker& marker,
                                  const Visit& visit) const {
    const Vector3 at = plus(pose.centre, pose.turned(marker.arm));
    const std::array lines{line_at(0, at[0]), line_at(1, at[1]), line_at(2, at[2])};
    const auto width = static_cast<unsigned>(grid.owned.extent(0));
    const auto height = static_cast<unsigned>(grid.owned.extent(1));
    for (int z = 0; z < 3; ++z) {
      for (int y = 0; y < 3; ++y) {
        const unsigned row = (lines[2].indices[z] * height + lines[1].indices[y]) * width;
        for (int x = 0; x < 3; ++x) {
          const double share = lines[2].shares[z] * lines[1].shares[y] * lines[0].shares[x];
          if (share > 0) visit(row + lines[0].indices[x], share);
        }
      }
    }
  }
};

}  // namespace kernos::lbm
