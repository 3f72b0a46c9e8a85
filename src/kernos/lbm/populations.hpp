// One copy of the populations, streamed in place with the AA pattern (Bailey and others, 2009).
// In both of its alternating phases a cell owns one slot for each direction: it finds the
// population that arrives against that direction there, and leaves the one that departs along it.
#pragma once

#include "kernos/core/array.hpp"
#include "kernos/core/layout.hpp"
#include "kernos/lbm/fluid.hpp"
#include "kernos/lbm/storage.hpp"

namespace kernos::lbm {

enum class Phase {
  home,  // the slot for direction i is the cell's own entry in the array opposite to i
  away   // it is the neighbour's entry in array i, or the home slot if a boundary lies between
};

// 32 bits save registers on a GPU, but would keep a CPU's loop from vectorising.
using Offset = std::conditional_t<on_gpu, std::uint32_t, std::int64_t>;

// A cell, the steps to its neighbours, and the bounded faces that it touches.
struct Site {
  Offset cell;
  std::array<Offset, 3> down;
  std::array<Offset, 3> up;
  unsigned faces;
};

// A view of the arrays that kernels can capture.
template <class Lattice, class Real>
class Populations {
 public:
  using Values = Distribution<Lattice, Real>;

  Populations(const Layout& layout, Real* data)
      : layout_(layout), stride_(static_cast<Offset>(array_stride(layout, sizeof(Real)))) {
    pairs_[0] = data;
    for (int i = 1; i < Lattice::size; i += 2)
      pairs_[(i + 1) / 2] = data + std::int64_t{i} * stride_;
  }

  KERNOS_INLINE const Layout& layout() const { return layout_; }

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

  KERNOS_INLINE Values load(const Site& site, Phase phase) const {
    Values f{};
    unroll<Lattice::size>([&](auto i) { f[opposite(i)] = slot<i>(site, phase); });
    return f;
  }

  KERNOS_INLINE void store(const Site& site, Phase phase, const Values& f) const {
    unroll<Lattice::size>([&](auto i) { slot<i>(site, phase) = f[i]; });
  }

  // Sets what the cell will load in a home phase.
  KERNOS_INLINE void assign(const Site& site, const Values& f) const {
    unroll<Lattice::size>([&](auto i) { slot<i>(site, Phase::home) = f[opposite(i)]; });
  }

  // Adds mass and momentum to what the cell will load.
  KERNOS_INLINE void add_moments(const Site& site, Phase phase, Real mass,
                                 const std::array<Real, 3>& momentum) const {
    const Values f = load(site, phase);
    unroll<Lattice::size>([&](auto i) {
      slot<opposite(i)>(site, phase) =
          f[i] + static_cast<Real>(weight<Lattice, i>) * (mass + 3 * along<Lattice, i>(momentum));
    });
  }

  // A link that bounces at a row's end uses a cache line that the rest of the row does not.
  KERNOS_INLINE void prefetch_row_ends(const Site& row) const {
    unroll<Lattice::size>([&](auto i) {
      if constexpr (component<Lattice, i, 0> != 0 && component<Lattice, i, 2> != 0) {
        const int x = component<Lattice, i, 0> < 0 ? 0 : layout_.axes[0].cells - 1;
        prefetch(&slot<i>(site_in_row(row, x, true), Phase::away));
      }
    });
  }

  KERNOS_INLINE Real& entry(int array, Offset cell) const {
    return pairs_[0][std::int64_t{array} * stride_ + cell];
  }

 private:
  // Opposite arrays share a base, so that choosing between them is choosing an offset.
  template <int I>
  KERNOS_INLINE Real& slot(const Site& site, Phase phase) const {
    if constexpr (I == 0) {
      return pairs_[0][site.cell];
    } else {
      const Offset home = I % 2 == 1 ? stride_ : 0;
      Offset away = stride_ - home;
      unroll<3>([&](auto axis) {
        if constexpr (component < Lattice, I, axis >> 0) away += site.up[axis];
        if constexpr (component<Lattice, I, axis> < 0) away += site.down[axis];
      });
      const bool stays = phase == Phase::home || (site.faces & crossed<Lattice, I>) != 0;
      return pairs_[(I + 1) / 2][site.cell + (stays ? home : away)];
    }
  }

  Layout layout_;
  Offset stride_;
  std::array<Real*, Lattice::size / 2 + 1> pairs_{};
};

}  // namespace kernos::lbm
