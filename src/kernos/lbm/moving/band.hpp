// The band of cells that the markers reach. Only these two kernels touch the flow, so the steps
// know nothing of moving bodies.
#pragma once

#include "kernos/device/array.hpp"
#include "kernos/lbm/fluid.hpp"

namespace kernos::lbm {

// Sums that threads or ranks add up in any order are of whole numbers, and so have the same bits.
using Whole = unsigned long long;  // NOLINT(google-runtime-int): CUDA's atomics take this type

KERNOS_INLINE void add_whole(Whole& sum, double scaled) {
  Kokkos::atomic_add(&sum, static_cast<Whole>(std::llrint(scaled)));
}
KERNOS_INLINE double value_of(Whole sum) {
  return static_cast<double>(static_cast<std::int64_t>(sum));
}

struct Band {
  static constexpr double weight_scale = 0x1p20, push_scale = 0x1p50;

  struct alignas(32) Cell {
    Vector3 velocity;
    double weight;  // that all markers give it
  };
  struct alignas(32) Push {
    std::array<Whole, 3> momentum;
  };

  Box owned;
  // For each owned cell, 0 outside the band. In it, first the weight, and then its number plus 1.
  unsigned* map;
  unsigned* count;
  std::int64_t capacity;
  unsigned* offsets;
  Cell* cells;
  Push* pushes;
};

// A cell of a body at rest leaves the band.
template <class Flow>
void read_band(const Band& band, const Flow& flow) {
  static const std::string label = "kernos::lbm::read_band";
  for_each_index(
      label, band.capacity, KOKKOS_LAMBDA(std::int64_t k) {
        if (k >= *band.count) return;
        const Index3 cell = band.owned.cell_at(band.offsets[k]);
        unsigned& entry = band.map[band.offsets[k]];
        if (flow.label(cell) != 0) return void(entry = 0);
        band.cells[k] = {as_vector(flow.moments(cell).velocity), entry / Band::weight_scale};
        band.pushes[k] = {};
        entry = static_cast<unsigned>(k + 1);
      });
}

// It leaves the map empty again.
template <class Flow, class Real = typename Flow::Real>
void push_band(const Band& band, const Flow& flow) {
  static const std::string label = "kernos::lbm::push_band";
  for_each_index(
      label, band.capacity, KOKKOS_LAMBDA(std::int64_t k) {
        if (k >= *band.count || band.map[band.offsets[k]] == 0) return;
        band.map[band.offsets[k]] = 0;
        std::array<Real, 3> push{};
        for (int axis = 0; axis < 3; ++axis)
          push[axis] =
              static_cast<Real>(value_of(band.pushes[k].momentum[axis]) / Band::push_scale);
        if (push[0] != 0 || push[1] != 0 || push[2] != 0)
          flow.add_momentum(band.owned.cell_at(band.offsets[k]), push);
      });
}

}  // namespace kernos::lbm
