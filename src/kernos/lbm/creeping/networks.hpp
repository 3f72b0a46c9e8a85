// Four networks of conductances stand in for the flow at scales above a cell, so that multigrid can
// work on them: viscous diffusion for each component of the velocity, and Darcy's law for the
// pressure.
#pragma once

#include "kernos/lbm/creeping/equations.hpp"
#include "kernos/linear/coarse_levels.hpp"
#include "kernos/linear/coarsen.hpp"

namespace kernos::lbm {

inline constexpr int pressure_network = 3;

// The weights that are not derived here only set the count of iterations, and were chosen by trial.
inline constexpr float coarse_share = 0.5F;  // of a velocity; its own cell gives the rest
inline constexpr float least_mobility = 0.25F;
inline constexpr float diagonal_conductance = 0.2F;

// As bits, those of the directions from First to Last that have a component along one of the axes.
template <unsigned Axes, int First, int Last>
inline constexpr std::uint32_t directions_along = [] {
  std::uint32_t bits = 0;
  for (int i = First; i <= Last; ++i)
    bits |= flipped(D3Q19::directions[i], Axes) != D3Q19::directions[i] ? 1U << i : 0;
  return bits;
}();
inline constexpr unsigned all_axes = 7;

// The sum of pair_weight over those of a pore's links that are open. For one axis it is 2 at most.
template <unsigned Axes>
KERNOS_INLINE float open_weight(const Pore& pore) {
  return static_cast<float>(
             2 * count_bits(pore.bits & directions_along<Axes, 1, face_count>) +
             count_bits(pore.bits & directions_along<Axes, face_count + 1, link_count>)) *
         (1.0F / 6);
}

// How strongly a pore's walls hold back a component of its velocity.
template <int Along>
KERNOS_INLINE float wall_drag(const PoreView& pores, const Pore& pore) {
  float drag = 2 - open_weight<1U << Along>(pore);
  if (pores.nearness == nullptr) return drag;
  for_each_pair<D3Q19>([&](auto i) {
    if constexpr (component<D3Q19, i, Along> != 0)
      drag += pair_weight<i, float> * pores.nearness_of(pore, i / 2);
  });
  return drag;
}

// The velocity that answers a force on the pore, and with `coarse` the forces on all others.
template <int Along>
KERNOS_INLINE float velocity_for(const PoreView& pores, const Pore& pore, float force,
                                 float coarse) {
  return force / (wall_drag<Along>(pores, pore) + open_weight<1U << Along>(pore) / 2) +
         coarse_share * coarse;
}

// One of the four, as linear::coarsen takes it.
struct Network {
  struct Node {
    int offset;
  };

  PoreView pores;
  int unknown;
  // For the pressure: the velocity that a unit force along each axis gives each pore.
  std::array<const float*, 3> mobilities{};

  template <class Visit>
  KERNOS_INLINE void visit_nodes(int x, int y, int z, const Visit& visit) const {
    const std::int64_t offset = pores.layout.offset(x, y, z);
    if (pores.index.holds(offset)) visit(Node{static_cast<int>(pores.index.number(offset))});
  }

  KERNOS_INLINE float conductance(int axis, int own, int other) const {
    if (unknown != pressure_network) return axis == unknown ? 0.5F : 1.0F / 6;
    return least_mobility + (mobilities[axis][own] + mobilities[axis][other]) / 2;
  }

  template <class Visit>
  KERNOS_INLINE void visit_edges(const Node& node, const Visit& visit) const {
    const Pore pore = pores[node.offset];
    std::array<int, link_count> others;  // NOLINT(*-member-init): written before read
    std::array<float, link_count> weights{};
    for_each_link([&](auto i) {
      if (!pore.is_open(i) || (crossed<D3Q19, i> & pore.ends() & pores.mirrors) != 0) return;
      if (i > face_count && unknown != pressure_network) return;
      const int other = others[i - 1] = pores.neighbour<i>(pore);
      if (other == pore.number) return;
      if constexpr (i <= face_count) {
        weights[i - 1] = conductance((i - 1) / 2, pore.number, other);
      } else if (is_only_way<i>(pore.bits) || is_only_way<opposite(i)>(pores.bits[other])) {
        weights[i - 1] = diagonal_conductance;
      }
    });
    for (int k = 0; k < link_count; ++k) {
      if (weights[k] > 0) visit(others[k], weights[k]);
    }
  }

  // A diagonal link counts only where no way through a face leads round it.
  template <int I>
  static KERNOS_INLINE bool is_only_way(std::uint32_t bits) {
    std::uint32_t ways = 0;
    unroll<face_count>([&](auto face) {
      if constexpr ((crossed<D3Q19, I> & bit_of(face)) != 0) ways |= 1U << direction_through(face);
    });
    return (bits & ways) == 0;
  }

  // All but the velocity through it is 0 on a mirror, half a cell away.
  KERNOS_INLINE float absorption(const Node& node) const {
    const Pore pore = pores[node.offset];
    float sum = 0;
    unroll<3>([&](auto axis) {
      if (axis == unknown) sum = wall_drag<axis>(pores, pore);
    });
    for (int face = 0; face < face_count; ++face) {
      if ((pore.ends() & pores.mirrors & bit_of(face)) != 0 && axis_of(face) != unknown)
        sum += 2 * conductance(axis_of(face), pore.number, pore.number);
    }
    return sum;
  }
};

// What the multigrid adds to each pore.
struct CoarseCorrection {
  const int* parents;
  const float* values;

  KERNOS_INLINE float operator()(int number) const {
    const int parent = parents[number];
    return parent == linear::Transfer::none ? 0 : values[parent];
  }
};

// The levels of a network that are coarser than the pores.
class Hierarchy {
 public:
  Hierarchy(const Network& network, const Grid& grid, const Exchange& halo);

  // For the right side that side_of(node) gives. The result is good until the next call.
  template <class SideOf>
  CoarseCorrection solve(const SideOf& side_of) const {
    if (levels_.first().all_nodes == 0) return {transfer_.parents.data(), nullptr};
    linear::restrict_to(levels_.first(), levels_.right_side(), network_, transfer_, side_of);
    return {transfer_.parents.data(), levels_.solve()};
  }

 private:
  Network network_;
  linear::Transfer transfer_;
  linear::CoarseLevels levels_;
};

// In the order of a PoreFlow's values.
std::vector<Hierarchy> build_hierarchies(const Pores& pores, const Grid& grid);

}  // namespace kernos::lbm
