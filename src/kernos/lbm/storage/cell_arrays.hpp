#pragma once

#include "kernos/device/intrinsics.hpp"
#include "kernos/device/kokkos.hpp"

namespace kernos::lbm {

// 32 bits save registers on a GPU, but would keep a CPU's loop from vectorising.
using Offset = std::conditional_t<on_gpu, std::uint32_t, std::int64_t>;

// `Count` values for each cell.
template <class Real, int Count>
struct CellArrays {
  Real* values;
  std::int64_t stride;  // above the count of cells

  // A CPU's vector loops want an array for each value. A GPU has them take turns every 32 cells, so
  // that one address serves them all.
  KERNOS_INLINE Real& operator()(int entry, Offset cell) const {
    if constexpr (!on_gpu) return values[entry * stride + cell];
    return (values + std::int64_t{cell / 32} * (32 * Count) + cell % 32)[32 * entry];
  }

  KERNOS_INLINE std::array<Real, Count> load(Offset cell) const {
    std::array<Real, Count> entries{};
    unroll<Count>([&](auto k) { entries[k] = (*this)(k, cell); });
    return entries;
  }

  KERNOS_INLINE void fetch(Offset cell) const {
    unroll<Count>([&](auto k) { prefetch(&(*this)(k, cell)); });
  }

  KERNOS_INLINE void store(Offset cell, const std::array<Real, Count>& entries) const {
    unroll<Count>([&](auto k) { (*this)(k, cell) = entries[k]; });
  }
};

}  // namespace kernos::lbm
