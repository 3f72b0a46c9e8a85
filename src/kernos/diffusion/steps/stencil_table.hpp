// A labelled medium has few distinct neighbourhoods. Giving each cell the number of its own spares
// the explicit step six more labels and their lookups, which halve its speed on a GPU.
#pragma once

#include "kernos/core/hash.hpp"
#include "kernos/device/reduce.hpp"
#include "kernos/diffusion/model/model.hpp"

namespace kernos::diffusion {

template <class Real>
struct alignas(16) Stencil {
  std::array<Real, face_count> exchanges;
  Real inverse_capacity;
  Real decay;
};

template <class Real>
KERNOS_INLINE Stencil<Real> stencil_of(const MediumView<Real>& medium, const Site& site) {
  const Place own = medium.place(site.offset);
  Stencil<Real> stencil{{}, medium.inverse_capacity(own), medium.decay(own)};
  unroll<face_count>([&](auto face) {
    stencil.exchanges[face] = medium.exchange(face, own, medium.place(site.beyond(face)));
  });
  return stencil;
}

template <class Real>
struct StencilTable {
  Array<std::uint16_t> numbers;  // by cell
  Array<Stencil<Real>> stencils;
};

// The slots of a hash table are the numbers. Empty if they run short.
template <class Real>
StencilTable<Real> find_stencils(const ModelView<Real>& model, const Box& owned) {
  using Key = unsigned long long;  // NOLINT(*-runtime-int): the type that GPUs swap atomically
  constexpr int slots = 1 << 16;
  constexpr int most_probes = 64;
  const Array<Key> keys = allocate_zeros<Key>("kernos::diffusion::neighbourhoods", slots);
  const StencilTable<Real> table{
      allocate<std::uint16_t>("kernos::diffusion::stencil_numbers", model.layout.size),
      allocate<Stencil<Real>>("kernos::diffusion::stencils", slots)};
  const auto unplaced = reduce_cells<Reduction<1>>(
      "kernos::diffusion::find_stencils", owned,
      KOKKOS_LAMBDA(const Index3& cell, Reduction<1>& partial) {
        const MediumView<Real>& medium = model.medium;
        const Site site = site_at(model.layout, cell);
        Key key = 256 + medium.place(site.offset).label;
        unroll<face_count>(
            [&](auto face) { key = key << 8U | medium.place(site.beyond(face)).label; });
        for (int probe = 0; probe < most_probes; ++probe) {
          const auto slot = static_cast<std::uint16_t>(random_bits(key, probe));
          Key held = static_cast<volatile Key*>(keys.data())[slot];
          if (held == 0) held = Kokkos::atomic_compare_exchange(&keys(slot), Key{0}, key);
          if (held != 0 && held != key) continue;
          table.numbers(site.offset) = slot;
          if (held == 0) table.stencils(slot) = stencil_of(medium, site);
          return;
        }
        partial.sum[0] += 1;
      });
  return unplaced.sum[0] == 0 ? table : StencilTable<Real>{};
}

}  // namespace kernos::diffusion
