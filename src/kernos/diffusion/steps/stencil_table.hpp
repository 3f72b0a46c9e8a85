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

// With just two phases a stencil needs no table: its number tells the cell's own phase, and the
// faces with the other one beyond them.
template <class Real>
struct TwoPhases {
  static constexpr unsigned second = bit_of(face_count);

  std::array<Stencil<Real>, 2> within;
  std::array<Real, 3> between;

  KERNOS_INLINE static Real of_phase(unsigned number, Real if_first, Real if_second) {
    return (number & second) != 0 ? if_second : if_first;
  }

  KERNOS_INLINE Stencil<Real> stencil(unsigned number) const {
    Stencil<Real> own{
        {}, of_phase(number, within[0].inverse_capacity, within[1].inverse_capacity), 0};
    unroll<face_count>([&](auto face) {
      constexpr int axis = axis_of(face);
      const Real alike =
          of_phase(number, within[0].exchanges[2 * axis], within[1].exchanges[2 * axis]);
      const Real unlike = between[axis];
      own.exchanges[face] = (number & bit_of(face)) != 0 ? unlike : alike;
    });
    return own;
  }
};

template <class Real>
TwoPhases<Real> find_phases(const MediumView<Real>& medium, std::array<int, 2> labels) {
  const auto found = allocate_zeros<TwoPhases<Real>>("kernos::diffusion::phases", 1);
  for_each_index(
      "kernos::diffusion::find_phases", 2, KOKKOS_LAMBDA(std::int64_t phase) {
        const Place own{0, labels[phase]};
        Stencil<Real>& stencil = found(0).within[phase];
        stencil.inverse_capacity = medium.inverse_capacity(own);
        for (int face = 0; face < face_count; ++face) {
          stencil.exchanges[face] = medium.own_exchange(face, own);
          if (phase == 0)
            found(0).between[axis_of(face)] = medium.exchange(face, own, {0, labels[1]});
        }
      });
  return to_host(found)[0];
}

template <class Real>
struct StencilTable {
  Array<std::uint16_t> numbers;  // by cell
  Array<Stencil<Real>> stencils;
  std::optional<TwoPhases<Real>> phases{};
};

// Unless there are two phases, the slots of a hash table are the numbers. Empty if they run short.
template <class Real>
StencilTable<Real> find_stencils(const ModelView<Real>& model, const Box& owned,
                                 const std::optional<PhaseLabels>& phases) {
  using Key = unsigned long long;  // NOLINT(*-runtime-int): the type that GPUs swap atomically
  constexpr int slots = 1 << 16;
  constexpr int most_probes = 64;
  const Array<Key> keys = allocate_zeros<Key>("kernos::diffusion::neighbourhoods", slots);
  const auto numbers =
      allocate<std::uint16_t>("kernos::diffusion::stencil_numbers", model.layout.size);
  const auto stencils = allocate<Stencil<Real>>("kernos::diffusion::stencils", slots);
  const bool has_phases = phases.has_value();
  const std::array<bool, 256> is_second = phases.value_or(PhaseLabels{}).is_second;
  const auto unplaced = reduce_cells<Reduction<1>>(
      "kernos::diffusion::find_stencils", owned,
      KOKKOS_LAMBDA(const Index3& cell, Reduction<1>& partial) {
        const MediumView<Real>& medium = model.medium;
        const Site site = site_at(model.layout, cell);
        const int label = medium.place(site.offset).label;
        Key key = 256 + label;
        unsigned number = is_second[label] ? TwoPhases<Real>::second : 0;
        unroll<face_count>([&](auto face) {
          const int other = medium.place(site.beyond(face)).label;
          key = key << 8U | other;
          if (is_second[other] != is_second[label]) number |= bit_of(face);
        });
        if (has_phases) key = number + 1;
        for (int probe = 0; probe < most_probes; ++probe) {
          const auto slot =
              static_cast<std::uint16_t>(has_phases ? number : random_bits(key, probe));
          Key held = static_cast<volatile Key*>(keys.data())[slot];
          if (held == 0) held = Kokkos::atomic_compare_exchange(&keys(slot), Key{0}, key);
          if (held != 0 && held != key) continue;
          numbers(site.offset) = slot;
          if (held == 0) stencils(slot) = stencil_of(medium, site);
          return;
        }
        partial.sum[0] += 1;
      });
  if (unplaced.sum[0] > 0) return {};
  if (!phases) return {numbers, stencils};
  return {numbers, stencils, find_phases(model.medium, phases->examples)};
}

}  // namespace kernos::diffusion
