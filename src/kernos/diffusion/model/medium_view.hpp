// The medium as kernels see it. Every exchange is per volume of a cell.
#pragma once

#include "kernos/device/intrinsics.hpp"
#include "kernos/diffusion/settings.hpp"

namespace kernos::diffusion {

// A hot kernel names the storage when it is compiled; `any` asks while it runs.
enum class Storage { uniform, labels, fields, any };

template <class Real>
struct Properties {
  Real capacity;
  Real inverse_capacity;  // 0 in a held region
  Real decay;
};

// A cell with its label, which is then loaded only once.
struct Place {
  std::int64_t offset;
  int label;
};

template <class Real>
struct MediumView {
  Storage storage = Storage::uniform;
  std::array<Real, 3> exchange_factors{};
  Properties<Real> uniform{};
  std::array<Real, face_count> uniform_exchanges{};

  const std::uint8_t* labels = nullptr;
  int label_count = 1;
  const Properties<Real>* by_label = nullptr;
  const std::array<Real, 3>* pair_exchanges = nullptr;  // [label][neighbour's label]

  std::array<Real*, 3> conductivities{};
  Real* capacities = nullptr;  // null when labels suffice
  const std::array<Real, 3>* label_conductivities = nullptr;
  const std::uint8_t* has_law = nullptr;  // for its conductivity, by label; null if none has

  template <Storage Known>
  KERNOS_INLINE bool is(Storage kind) const {
    return (Known == Storage::any ? storage : Known) == kind;
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE Place place(std::int64_t offset) const {
    return {offset, is<Known>(Storage::uniform) ? 0 : read_only(labels[offset])};
  }

  // With the neighbour beyond `face`. The same from both sides, which makes the scheme conserve.
  template <Storage Known = Storage::any>
  KERNOS_INLINE Real exchange(int face, const Place& own, const Place& other) const {
    const int axis = axis_of(face);
    if (is<Known>(Storage::uniform)) return uniform_exchanges[face];
    if (is<Known>(Storage::labels)) {
      return read_only((pair_exchanges + own.label * label_count)[other.label][axis]);
    }
    const Real first = read_only(conductivities[axis][own.offset]);
    const Real second = read_only(conductivities[axis][other.offset]);
    return exchange_factors[axis] *
           (averages(own, other) ? (first + second) / 2 : harmonic_mean(first, second));
  }

  // A conductivity that follows a formula varies smoothly. A harmonic mean would keep a front from
  // entering where it is 0.
  KERNOS_INLINE bool averages(const Place& own, const Place& other) const {
    return has_law != nullptr && own.label == other.label && has_law[own.label] != 0;
  }

  // Along a direction.
  template <class Direction>
  KERNOS_INLINE double conductivity(const Place& own, const Direction& normal) const {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const Real along = storage == Storage::fields ? conductivities[axis][own.offset]
                                                    : label_conductivities[own.label][axis];
      const auto part = static_cast<double>(normal[axis]);
      if (part != 0) sum += part * part * static_cast<double>(along);
    }
    return sum;
  }

  // What the cell would exchange with its like; nothing in a held region.
  KERNOS_INLINE Real own_exchange(int face, const Place& own) const {
    return exchange(face, own, own);
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE Real capacity(const Place& own) const {
    if (is<Known>(Storage::uniform)) return uniform.capacity;
    if (is<Known>(Storage::fields) && capacities != nullptr) return capacities[own.offset];
    return read_only(by_label[own.label].capacity);
  }

  KERNOS_INLINE Real inverse_capacity(const Place& own) const {
    if (storage == Storage::uniform) return uniform.inverse_capacity;
    const Real of_label = read_only(by_label[own.label].inverse_capacity);
    if (capacities == nullptr) return of_label;
    return of_label == 0 ? 0 : 1 / read_only(capacities[own.offset]);
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE Real decay(const Place& own) const {
    return is<Known>(Storage::uniform) ? uniform.decay : read_only(by_label[own.label].decay);
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE bool is_held(const Place& own) const {
    return !is<Known>(Storage::uniform) && read_only(by_label[own.label].inverse_capacity) == 0;
  }
};

// Calls run.template operator()<storage>().
template <class Run>
auto with_storage(Storage storage, const Run& run) {
  if (storage == Storage::uniform) return run.template operator()<Storage::uniform>();
  if (storage == Storage::labels) return run.template operator()<Storage::labels>();
  return run.template operator()<Storage::fields>();
}

}  // namespace kernos::diffusion
