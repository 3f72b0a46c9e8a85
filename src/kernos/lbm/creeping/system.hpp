// The equations of all pores, as linear::Symmlq takes them.
#pragma once

#include "kernos/lbm/creeping/networks.hpp"

namespace kernos::lbm {

// For all ten unknowns of each pore.
template <class Real>
Exchange halo_of_unknowns(const Pores& pores) {
  std::vector<Route> routes = pores.halo().routes();
  for (Route& route : routes) {
    for (std::vector<std::int64_t>* list : {&route.owned, &route.ghosts}) {
      for (const std::int64_t number : std::exchange(*list, {})) {
        for (int k = 0; k < unknown_count; ++k)
          list->push_back(k < 4 ? 4 * number + k : k * pores.count() + number);
      }
    }
  }
  return {std::move(routes), sizeof(Real)};
}

template <class Real>
class PoreSystem {
 public:
  PoreSystem(const Pores& pores, const Grid& grid, int axis)
      : pores_(pores.view()),
        axis_(axis),
        halo_(halo_of_unknowns<Real>(pores)),
        hierarchies_(build_hierarchies(pores, grid)) {}

  void multiply(const Real* vector, Real scale, Real kept, Real* sum) const {
    const PoreView pores = pores_;
    const UnknownsView<const Real> state{vector, pores.count};
    const UnknownsView<Real> sums{sum, pores.count};
    for_each_pore(
        "kernos::creeping::multiply", pores, KOKKOS_LAMBDA(const Pore& pore) {
          const Unknowns<Real> row = equations_at<Real>(pores, pore, state, {});
          Unknowns<Real> total = sums.load(pore.number);
          visit_both(total, row, [&](Real& old, Real added) { old = kept * old + scale * added; });
          sums.store(pore.number, total);
        });
  }

  // The response is the discharge along the axis, summed over the cells.
  double find_residual(const Real* solution, Real* residual) const {
    const PoreView pores = pores_;
    const UnknownsView<const Real> state{solution, pores.count};
    const UnknownsView<Real> residuals{residual, pores.count};
    Vector3 fall{};
    fall[axis_] = 1;
    const auto total = reduce_pores<Reduction<1>>(
        "kernos::creeping::residual", pores,
        KOKKOS_LAMBDA(const Pore& pore, Reduction<1>& partial) {
          Unknowns<double> row = equations_at(pores, pore, state, fall);
          visit_both(row, state.template load<double>(pore.number),
                     [&](double& side, double value) {
                       side = -side;
                       partial.sum[0] += side * value;
                     });
          residuals.store(pore.number, row);
          partial.sum[0] += dot(discharge_at(pores, pore, state, fall), fall);
        });
    return total.sum[0];
  }

  // The velocity, the pressure and the third moments are each estimated by themselves, from their
  // own cell and the multigrid. For the pressure that sum is Cahouet and Chabard's: the first part
  // serves within a pore, and Darcy's law between pores.
  double precondition(const Real* residual, Real* correction) const {
    const PoreView pores = pores_;
    const UnknownsView<const Real> residuals{residual, pores.count};
    const UnknownsView<Real> corrections{correction, pores.count};
    std::array<CoarseCorrection, 4> coarse{};
    for (int k = 0; k < 4; ++k) {
      coarse[k] = hierarchies_[k].solve(KOKKOS_LAMBDA(const Network::Node& node) {
        return static_cast<float>(residual[4 * std::int64_t{node.offset} + k]);
      });
    }
    const auto total = reduce_pores<Reduction<1>>(
        "kernos::creeping::precondition", pores,
        KOKKOS_LAMBDA(const Pore& pore, Reduction<1>& partial) {
          const Unknowns<Real> side = residuals.load(pore.number);
          Unknowns<Real> change = correct_thirds(side);
          unroll<3>([&](auto axis) {
            change.motion.velocity[axis] += static_cast<Real>(
                velocity_for<axis>(pores, pore, static_cast<float>(side.motion.velocity[axis]),
                                   coarse[axis](pore.number)));
          });
          change.motion.pressure =
              side.motion.pressure / static_cast<Real>(open_weight<all_axes>(pore)) +
              static_cast<Real>(coarse[pressure_network](pore.number));
          corrections.store(pore.number, change);
          Real product = 0;
          visit_both(change, side, [&](Real a, Real b) { product += a * b; });
          partial.sum[0] += static_cast<double>(product);
        });
    halo_.fill_ghosts(correction);
    return total.sum[0];
  }

  // In the mean speed. The slow flow of a wide pore hardly counts in the permeability, and so could
  // still be far off when that is right.
  double share(const Real* change, const Real* solution) const {
    const UnknownsView<const Real> changes{change, pores_.count};
    const UnknownsView<const Real> state{solution, pores_.count};
    const auto total = reduce_pores<Reduction<2>>(
        "kernos::creeping::share", pores_, KOKKOS_LAMBDA(const Pore& pore, Reduction<2>& partial) {
          partial.sum[0] += length_of(velocity_of(changes, pore));
          partial.sum[1] += length_of(velocity_of(state, pore));
        });
    return total.sum[0] / total.sum[1];
  }

 private:
  // They hardly depend on the neighbours', so about a tenth of their residual mends them. The
  // velocity changes so that the fluid's does not.
  static KERNOS_INLINE Unknowns<Real> correct_thirds(const Unknowns<Real>& side) {
    Unknowns<Real> change{};
    for_each_diagonal([&](auto k, auto i) {
      change.thirds[k] =
          (side.thirds[k] / pair_weight<i, Real> - along<D3Q19, i>(side.motion.velocity)) / 10;
    });
    const std::array<Real, 3> drift = change.drift();
    unroll<3>([&](auto axis) { change.motion.velocity[axis] = -3 * drift[axis]; });
    for_each_diagonal(
        [&](auto k, auto i) { change.thirds[k] -= along<D3Q19, i>(change.motion.velocity); });
    return change;
  }

  PoreView pores_;
  int axis_;
  Exchange halo_;
  std::vector<Hierarchy> hierarchies_;
};

}  // namespace kernos::lbm
