#include "kernos/lbm/creeping/networks.hpp"

namespace kernos::lbm {
namespace {

linear::CoarseLevels levels_below(const Network& network, const Grid& grid, const Exchange& halo,
                                  linear::Transfer& transfer) {
  // The pressure reaches through the whole sample, and a velocity only through its pore.
  linear::LevelPlan plan(grid, {1, 1, 1}, network.unknown == pressure_network ? 16 : 8);
  linear::Graph first = linear::coarsen(network, network.pores.count, halo, plan, transfer);
  return {std::move(first), plan};
}

Array<float> find_mobility(const Pores& pores, const Hierarchy& viscous, int axis) {
  const PoreView view = pores.view();
  Array<float> mobility = allocate<float>("kernos::creeping::mobility", pores.count());
  const CoarseCorrection coarse =
      viscous.solve(KOKKOS_LAMBDA(const Network::Node& /*node*/) { return 1.0F; });
  for_each_pore(
      "kernos::creeping::find_mobility", view, KOKKOS_LAMBDA(const Pore& pore) {
        unroll<3>([&](auto along) {
          if (along == axis)
            mobility(pore.number) =
                velocity_for<along>(view, pore, 1, std::max(coarse(pore.number), 0.0F));
        });
      });
  pores.halo().fill_ghosts(mobility.data());
  return mobility;
}

}  // namespace

Hierarchy::Hierarchy(const Network& network, const Grid& grid, const Exchange& halo)
    : network_(network), levels_(levels_below(network, grid, halo, transfer_)) {}

std::vector<Hierarchy> build_hierarchies(const Pores& pores, const Grid& grid) {
  std::vector<Hierarchy> all;
  std::array<Array<float>, 3> mobilities;
  Network darcy{pores.view(), pressure_network};
  for (int axis = 0; axis < 3; ++axis) {
    const Hierarchy& viscous = all.emplace_back(Network{pores.view(), axis}, grid, pores.halo());
    mobilities[axis] = find_mobility(pores, viscous, axis);
    darcy.mobilities[axis] = mobilities[axis].data();
  }
  all.emplace_back(darcy, grid, pores.halo());
  wait_for_device();
  return all;
}

}  // namespace kernos::lbm
