// Running means of the flow, in double, which a long window needs.
#pragma once

#include "kernos/device/transfer.hpp"
#include "kernos/lbm/storage/sparse_tables.hpp"
#include "kernos/lbm/units.hpp"

namespace kernos::lbm {

// As kernels capture them. Like the populations, they may leave out the solid cells.
struct MeanValues {
  // Where each begins. The stresses are xx, xy, xz, yy, yz and zz.
  static constexpr int velocity = 0, pressure = 3, stress = 4, count = 10;

  double* values;
  std::int64_t stride;
  Box owned;
  Layout layout;
  FluidIndex fluid;
  double base_pressure;

  // Null for a cell that is left out.
  KERNOS_INLINE double* of(const Index3& cell) const {
    if (fluid.words == nullptr) return values + owned.offset_of(cell);
    const std::int64_t offset = layout.offset_of(cell);
    return fluid.holds(offset) ? values + fluid.number(offset) : nullptr;
  }

  KERNOS_INLINE double get(const Index3& cell, int quantity) const {
    const double* const own = of(cell);
    return own != nullptr ? own[quantity * stride] : (quantity == pressure ? base_pressure : 0);
  }

  // The pressure, as read_continued takes it.
  KERNOS_INLINE double operator()(const Index3& cell) const { return get(cell, pressure); }
};

class Averages {
 public:
  // `fluid` numbers that many cells, or is empty if all are stored.
  Averages(const Settings& settings, const FluidIndex& fluid, std::int64_t fluid_count)
      : has_stresses_(settings.averages_stresses),
        means_{nullptr,
               fluid.words != nullptr ? fluid_count : settings.grid.owned.size(),
               settings.grid.owned,
               Layout(settings.grid, bytes_of(settings.precision)),
               fluid,
               Units(settings).base_pressure},
        values_(allocate_zeros<double>(
            "kernos::lbm::means",
            means_.stride * (has_stresses_ ? MeanValues::count : MeanValues::stress))) {
    means_.values = values_.data();
  }

  const MeanValues& means() const { return means_; }

  // The new sample has that share of the weight.
  template <class Flow>
  void add(const Flow& flow, double share) const {
    const MeanValues means = means_;
    const bool has_stresses = has_stresses_;
    for_each_cell(
        "kernos::lbm::average", means.owned, KOKKOS_LAMBDA(const Index3& cell) {
          double* own = means.of(cell);
          if (own == nullptr) return;
          CellState state = flow(cell);
          // As a layout that leaves the cell out would have it.
          if (state.label != 0) state.pressure = means.base_pressure;
          std::array<double, 4> change{};
          for (int k = 0; k < 4; ++k, own += means.stride) {
            change[k] = (k < 3 ? state.velocity[k] : state.pressure) - *own;
            *own += share * change[k];
          }
          // Welford's update, which takes no difference of large sums.
          for (int a = 0; a < 3 && has_stresses; ++a) {
            for (int b = a; b < 3; ++b, own += means.stride)
              *own += share * ((1 - share) * change[a] * change[b] - *own);
          }
        });
  }

  std::vector<FieldAccess> fields() const {
    std::vector list{field("mean_velocity", MeanValues::velocity, 3),
                     field("mean_pressure", MeanValues::pressure, 1)};
    if (has_stresses_) list.push_back(field("reynolds_stress", MeanValues::stress, 6));
    return list;
  }

  // Public only because nvcc wants that of a function with a kernel in it.
  FieldAccess field(const std::string& name, int first, int components) const {
    const MeanValues means = means_;
    const auto get = KOKKOS_LAMBDA(const Index3& cell, double* values) {
      for (int k = 0; k < components; ++k) values[k] = means.get(cell, first + k);
    };
    const auto set = KOKKOS_LAMBDA(const Index3& cell, const double* values) {
      double* const own = means.of(cell);
      for (int k = 0; k < components && own != nullptr; ++k)
        own[(first + k) * means.stride] = values[k];
    };
    return field_of<double>(name, components, get, set);
  }

 private:
  bool has_stresses_;
  MeanValues means_;
  Array<double> values_;
};

}  // namespace kernos::lbm
