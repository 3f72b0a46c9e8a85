// The fluid cells of a sample, and which of their 18 links are open. A flat domain is one layer
// that wraps onto itself, where D3Q19 acts just as D2Q9 does.
#pragma once

#include "kernos/device/exchange.hpp"
#include "kernos/device/reduce.hpp"
#include "kernos/lbm/creeping/solver.hpp"
#include "kernos/lbm/storage/fluid_index.hpp"

namespace kernos::lbm {

inline constexpr int link_count = D3Q19::size - 1;
inline constexpr int pair_count = link_count / 2;

// Calls body(i) for the directions that move.
template <class Body>
KERNOS_INLINE void for_each_link(const Body& body) {
  unroll<link_count>([&](auto k) { body(std::integral_constant<int, k + 1>{}); });
}

// D3Q19 has the directions through the faces first.
constexpr int direction_through(int face) { return 1 + (face ^ 1); }

struct Pore {
  static constexpr int ghost = -1;
  static constexpr int first_end = link_count + 1;

  int number;
  int offset;          // in the dense layout, or `ghost`
  std::uint32_t bits;  // one for each open direction, then one for each end of the rank's box

  KERNOS_INLINE bool is_ghost() const { return offset == ghost; }
  KERNOS_INLINE bool is_open(int direction) const { return (bits >> direction & 1U) != 0; }
  KERNOS_INLINE unsigned ends() const { return bits >> first_end; }
};

struct PoreView {
  Layout layout;
  unsigned mirrors;  // the faces of the domain beyond which its mirror image lies, as bits
  FluidIndex index;
  std::int64_t count;
  const int* offsets;
  const std::uint32_t* bits;
  // For each pair of directions, the sum of 1 / (2 fraction) - 1 over its walls. Null if all are 0.
  const float* nearness;

  KERNOS_INLINE Pore operator[](std::int64_t number) const {
    return {static_cast<int>(number), offsets[number], bits[number]};
  }

  // Across a mirror it is that of the cell whose image lies there.
  template <int I>
  KERNOS_INLINE int offset_along(const Pore& pore) const {
    int offset = pore.offset;
    unroll<3>([&](auto axis) {
      constexpr int c = component<D3Q19, I, axis>;
      if constexpr (c != 0) {
        const Axis& along = layout.axes[axis];
        const bool is_end = (pore.ends() & bit_of(2 * axis + (c > 0 ? 1 : 0))) != 0;
        offset += is_end ? static_cast<int>(c > 0 ? along.from_last : along.from_first)
                         : c * static_cast<int>(along.stride);
      }
    });
    return offset;
  }

  // The pore's own number where the link is closed.
  template <int I>
  KERNOS_INLINE int neighbour(const Pore& pore) const {
    const auto offset =
        static_cast<unsigned>(pore.is_open(I) ? offset_along<I>(pore) : pore.offset);
    return static_cast<int>(index.number(offset));
  }

  KERNOS_INLINE float nearness_of(const Pore& pore, int pair) const {
    return nearness[pair * count + pore.number];
  }
};

class Pores {
 public:
  // Of the cells that `words` marks. Faces that are neither periodic nor mirrors are walls.
  Pores(const Sample& sample, Array<FluidWord> words, unsigned mirrors);

  // Moves the walls from half-way to their places.
  void place_walls(const Links& links);

  const PoreView& view() const { return view_; }
  std::int64_t count() const { return view_.count; }
  const Exchange& halo() const { return halo_; }  // for four bytes of each pore

 private:
  Array<FluidWord> words_;
  Array<int> offsets_;
  Array<std::uint32_t> bits_;
  Array<float> nearness_;
  PoreView view_;
  unsigned flat_;  // the faces that a flat domain lacks
  Exchange halo_;
};

inline Layout layout_of(const Sample& sample) {
  return {sample.settings.grid, bytes_of(sample.settings.precision)};
}

// Calls body(pore) for those that the rank owns.
template <class Body>
void for_each_pore(const std::string& label, const PoreView& pores, const Body& body) {
  for_each_index(
      label, pores.count, KOKKOS_LAMBDA(std::int64_t number) {
        if (const Pore pore = pores[number]; !pore.is_ghost()) body(pore);
      });
}

// The same with body(pore, partial), over all ranks.
template <class Result, class Body>
Result reduce_pores(const std::string& label, const PoreView& pores, const Body& body) {
  const auto own = reduce_indices<Result>(
      label, pores.count, KOKKOS_LAMBDA(std::int64_t number, Result & partial) {
        if (const Pore pore = pores[number]; !pore.is_ghost()) body(pore, partial);
      });
  return own.over_ranks();
}

}  // namespace kernos::lbm
