// One copy of the populations, streamed in place with the AA pattern (Bailey and others, 2009).
// In both of its alternating phases a cell owns one slot for each direction: it finds the
// population that arrives against that direction there, and leaves the one that departs along it.
#pragma once

#include "kernos/device/half.hpp"
#include "kernos/lbm/fluid.hpp"
#include "kernos/lbm/storage/cell_arrays.hpp"
#include "kernos/lbm/storage/strides.hpp"

namespace kernos::lbm {

// The pattern's even and odd steps. A run that resumes starts with an even one, whatever its count.
enum class Phase {
  even,  // the slot for direction i is the cell's own entry in the array opposite to i
  odd    // it is the neighbour's entry in array i, or the even slot if a boundary lies between
};

constexpr Phase after(Phase phase) { return phase == Phase::even ? Phase::odd : Phase::even; }

// Of a stored population. A hot kernel names it when it is compiled; `any` asks while it runs.
enum class Width { full, half, any };

// A population less its weight stays below 2, and this spends the exponent's range below that.
inline constexpr float half_scale = 0x1p15F;

template <class Real, Width Known>
using Stored = std::conditional_t<Known == Width::half, Half, Real>;

template <class Value = Half, class Real>
KERNOS_INLINE Value packed(Real value) {
  if constexpr (std::is_same_v<Value, Half>) {
    return to_half(static_cast<float>(value) * half_scale);
  } else {
    return value;
  }
}
KERNOS_INLINE float unpacked(Half value) { return to_float(value) * (1 / half_scale); }
template <class Real>
KERNOS_INLINE Real unpacked(Real value) {
  return value;
}

// A cell, the steps to its neighbours, and the bounded faces that it touches.
struct Site {
  Offset cell;
  std::array<Offset, 3> down;
  std::array<Offset, 3> up;
  unsigned faces;

  template <class Lattice, int I>
  KERNOS_INLINE Offset step_along() const {
    Offset step = 0;
    unroll<3>([&](auto axis) {
      constexpr int sign = component<Lattice, I, axis>;
      if constexpr (sign != 0) step += sign > 0 ? up[axis] : down[axis];
    });
    return step;
  }
};

// One array for each direction. Opposite arrays share a base, so that choosing between them is
// choosing an offset.
template <class Lattice, class Real>
class Slots {
 public:
  Slots(void* data, std::int64_t stride, bool is_half)
      : stride_(static_cast<Offset>(stride)), is_half_(is_half) {
    const std::int64_t bytes = stride * (is_half ? sizeof(Half) : sizeof(Real));
    pairs_[0] = data;
    for (int i = 1; i < Lattice::size; i += 2)
      pairs_[(i + 1) / 2] = static_cast<char*>(data) + i * bytes;
  }

  // From the base of direction I's pair to the array opposite to I, and to its own.
  template <int I>
  KERNOS_INLINE Offset even() const {
    return I % 2 == 1 ? stride_ : 0;
  }
  template <int I>
  KERNOS_INLINE Offset odd() const {
    return I == 0 ? 0 : stride_ - even<I>();
  }

  template <Width Known>
  KERNOS_INLINE bool is_half() const {
    return std::is_same_v<Real, float> && (Known == Width::any ? is_half_ : Known == Width::half);
  }

  template <Width Known, class Index>
  KERNOS_INLINE Real get(int direction, Index offset) const {
    void* const base = pairs_[(direction + 1) / 2];
    if (is_half<Known>()) return static_cast<Real>(unpacked(static_cast<Half*>(base)[offset]));
    return static_cast<Real*>(base)[offset];
  }

  template <Width Known, class Index>
  KERNOS_INLINE void set(int direction, Index offset, Real value) const {
    void* const base = pairs_[(direction + 1) / 2];
    if (is_half<Known>()) {
      static_cast<Half*>(base)[offset] = packed(value);
    } else {
      static_cast<Real*>(base)[offset] = value;
    }
  }

  template <Width Known>
  KERNOS_INLINE Stored<Real, Known>* address(int direction, Offset offset) const {
    return static_cast<Stored<Real, Known>*>(pairs_[(direction + 1) / 2]) + offset;
  }

  KERNOS_INLINE void prefetch_half(int array, Offset cell) const {
    if (cell < stride_)
      prefetch_for_others(static_cast<Half*>(pairs_[0]) + (std::int64_t{array} * stride_ + cell));
  }

  // For an array that is only known while running.
  template <Width Known>
  KERNOS_INLINE Stored<Real, Known>* in_array(int array, Offset cell) const {
    return address<Known>(0, array * stride_ + cell);
  }
  KERNOS_INLINE Real entry(int array, Offset cell) const {
    return get<Width::any>(0, std::int64_t{array} * stride_ + cell);
  }
  KERNOS_INLINE void set_entry(int array, Offset cell, Real value) const {
    set<Width::any>(0, std::int64_t{array} * stride_ + cell, value);
  }

 private:
  Offset stride_;
  bool is_half_;
  std::array<void*, Lattice::size / 2 + 1> pairs_{};
};

// The populations of every cell of a box, as kernels capture them.
template <class Lattice, class Real>
class Populations {
 public:
  using Values = Distribution<Lattice, Real>;

  Populations(const Layout& layout, const Slots<Lattice, Real>& slots)
      : layout_(layout), slots_(slots) {}

  KERNOS_INLINE const Layout& layout() const { return layout_; }
  KERNOS_INLINE const Slots<Lattice, Real>& slots() const { return slots_; }

  // The row's first cell, as if it lay away from both ends.
  KERNOS_INLINE Site row_site(int y, int z) const {
    const auto narrow = [](std::int64_t offset) { return static_cast<Offset>(offset); };
    const Axis& rows = layout_.axes[1];
    const Axis& planes = layout_.axes[2];
    return {narrow(layout_.offset(0, y, z)),
            {narrow(-1), narrow(rows.down(y)), narrow(planes.down(z))},
            {1, narrow(rows.up(y)), narrow(planes.up(z))},
            rows.faces_at(y) | (Lattice::dimensions == 3 ? planes.faces_at(z) : 0)};
  }

  KERNOS_INLINE Site site_in_row(Site site, int x, bool may_be_end) const {
    site.cell += static_cast<Offset>(x);
    if (may_be_end) {
      site.down[0] = static_cast<Offset>(layout_.axes[0].down(x));
      site.up[0] = static_cast<Offset>(layout_.axes[0].up(x));
      site.faces |= layout_.axes[0].faces_at(x);
    }
    return site;
  }

  KERNOS_INLINE Site site_of(const Index3& cell) const {
    const std::array<int, 3> local = layout_.local(cell);
    return site_in_row(row_site(local[1], local[2]), local[0], true);
  }

  template <Width Known = Width::any>
  KERNOS_INLINE Values load(const Site& site, Phase phase) const {
    if constexpr (Known == Width::any) {
      return slots_.template is_half<Known>() ? load<Width::half>(site, phase)
                                              : load<Width::full>(site, phase);
    } else {
      Values f{};
      unroll<Lattice::size>(
          [&](auto i) { f[opposite(i)] = slots_.template get<Known>(i, slot<i>(site, phase)); });
      return f;
    }
  }

  template <Width Known = Width::any>
  KERNOS_INLINE void store(const Site& site, Phase phase, const Values& f) const {
    unroll<Lattice::size>(
        [&](auto i) { slots_.template set<Known>(i, slot<i>(site, phase), f[i]); });
  }

  template <Width Known, int I>
  KERNOS_INLINE Stored<Real, Known>* address(const Site& site, Phase phase) const {
    return slots_.template address<Known>(I, slot<I>(site, phase));
  }

  // A link that bounces at a row's end uses a cache line that the rest of the row does not.
  template <Width Known>
  KERNOS_INLINE void prefetch_row_ends(const Site& row) const {
    unroll<Lattice::size>([&](auto i) {
      if constexpr (component<Lattice, i, 0> != 0 && component<Lattice, i, 2> != 0) {
        const int x = component<Lattice, i, 0> < 0 ? 0 : layout_.axes[0].cells - 1;
        prefetch(address<Known, i>(site_in_row(row, x, true), Phase::odd));
      }
    });
  }

 private:
  template <int I>
  KERNOS_INLINE Offset slot(const Site& site, Phase phase) const {
    const bool stays = phase == Phase::even || (site.faces & crossed<Lattice, I>) != 0;
    return site.cell + (stays ? slots_.template even<I>()
                              : slots_.template odd<I>() + site.step_along<Lattice, I>());
  }

  Layout layout_;
  Slots<Lattice, Real> slots_;
};

// What to store so that a cell loads these populations in the same phase.
template <class Real, std::size_t Size>
KERNOS_INLINE std::array<Real, Size> reversed(const std::array<Real, Size>& f) {
  std::array<Real, Size> result{};
  unroll<Size>([&](auto i) { result[i] = f[opposite(i)]; });
  return result;
}

}  // namespace kernos::lbm
