// The true residual of a field, and the scales against which it counts as small.
#pragma once

#include "kernos/device/reduce.hpp"
#include "kernos/diffusion/solves/equation.hpp"

namespace kernos::diffusion {

namespace detail {

struct CellBalance {
  double residual = 0;
  double crossing = 0;  // the size of what comes from outside the free cells
  double dissipation = 0;
  double diagonal = 0;
  double rounded = 0;  // the size of the terms whose rounding does not cancel between cells

  KERNOS_INLINE void add_inner(const Link& link) {
    residual += link.inflow();
    dissipation += link.inflow() * link.difference / 2;
    diagonal += link.rate;
    rounded += std::abs(link.inflow());
  }
  KERNOS_INLINE void add_given(double gain) {
    residual += gain;
    crossing += std::abs(gain);
    rounded += std::abs(gain);
  }
  KERNOS_INLINE void add_outer(const Link& link, double value) {
    add_given(link.inflow());
    dissipation += link.inflow() * link.difference;
    diagonal += link.rate;
    rounded += link.rate * std::abs(value);
  }
};

template <Storage Known>
KERNOS_INLINE CellBalance balance_at(const Equation& equation, const Site& site,
                                     const double* field) {
  const ModelView<double>& model = equation.model;
  CellBalance cell;
  if (equation.is_held<Known>(site.offset)) return cell;
  const Place own = equation.place<Known>(site.offset);
  const double value = field[site.offset];
  unroll<face_count>([&](auto face) {
    const Link link = model.link<Known>(site, face, field);
    const bool is_face = (site.faces & bit_of(face)) != 0;
    if (is_face && model.faces.feedback[face] == 0) {
      cell.add_given(link.inflow());
    } else if (is_face || equation.is_held<Known>(site.beyond(face))) {
      cell.add_outer(link, value);
    } else {
      cell.add_inner(link);
    }
  });
  const double capacity = model.medium.capacity<Known>(own);
  cell.add_given(model.source(own));
  cell.add_outer({capacity * model.medium.decay<Known>(own), -value}, value);
  if (equation.base != nullptr)
    cell.add_outer({capacity * equation.shift, equation.base[site.offset] - value}, value);
  return cell;
}

}  // namespace detail

template <Storage Known>
linear::Balance find_residual(const Equation& equation, const double* field, double* residual) {
  const auto total =
      reduce_cells<Reduction<5>>(
          "kernos::diffusion::residual", equation.owned,
          KOKKOS_LAMBDA(const Index3& index, Reduction<5>& partial) {
            const Site site = site_at(equation.model.layout, index);
            const detail::CellBalance cell = detail::balance_at<Known>(equation, site, field);
            residual[site.offset] = cell.residual;
            partial.sum[0] += cell.residual;
            partial.sum[1] += cell.crossing;
            partial.sum[2] += cell.dissipation;
            partial.sum[3] += cell.rounded;
            partial.sum[4] += cell.diagonal * field[site.offset] * field[site.offset];
            partial.raise(0, std::abs(cell.residual));
          })
          .over_ranks();
  constexpr double rounding = 2 * std::numeric_limits<double>::epsilon();
  return {total.sum[0],     total.sum[1] / 2,        total.sum[2],
          total.maximum[0], rounding * total.sum[3], rounding * rounding * total.sum[4]};
}

}  // namespace kernos::diffusion
