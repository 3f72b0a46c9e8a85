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
  KERNOS_INLINE void add_outer(const Link& link, double value, double gain = 0) {
    add_given(link.inflow() + gain);
    rounded += std::abs(gain);
    dissipation += link.inflow() * link.difference;
    diagonal += link.rate;
    rounded += link.rate * std::abs(value);
  }
};

template <Storage Known>
KERNOS_INLINE CellBalance balance_at(const Equation& equation, const Node& node,
                                     const double* field) {
  const ModelView<double>& model = equation.model;
  CellBalance cell;
  if (equation.is_held<Known>(node.offset)) return cell;
  const Place own = equation.place<Known>(node.offset);
  const double value = field[node.offset];
  if (node.row >= 0) {
    model.visit_listed(node, field, [&](const Crossing& border) {
      border.other >= 0 ? cell.add_inner(border) : cell.add_outer(border, value, border.gain);
    });
  } else {
    unroll<face_count>([&](auto face) {
      const Link link = model.link<Known>(node, face, field);
      const bool is_face = (node.faces & bit_of(face)) != 0;
      if (is_face && model.faces.feedback[face] == 0) {
        cell.add_given(link.inflow());
      } else if (is_face || equation.is_held<Known>(node.beyond(face))) {
        cell.add_outer(link, value);
      } else {
        cell.add_inner(link);
      }
    });
  }
  const double volume = model.nodes.volume(node);
  const double capacity = volume * model.medium.capacity<Known>(own);
  if (model.sinks == nullptr) {
    cell.add_given(volume * model.source(own));
  } else {
    // The two are the tangent to one source.
    const double sink = volume * model.sinks[own.offset];
    cell.add_given(volume * model.source(own) - sink * value);
    cell.diagonal += sink;
    cell.rounded += sink * std::abs(value);
  }
  cell.add_outer({capacity * model.medium.decay<Known>(own), -value}, value);
  if (equation.base != nullptr)
    cell.add_outer({capacity * equation.shift, equation.base[node.offset] - value}, value);
  return cell;
}

using BalanceSums = Reduction<5, 3>;

KERNOS_INLINE void add_cell(const CellBalance& cell, double value, BalanceSums& partial) {
  partial.sum[0] += cell.residual;
  partial.sum[1] += cell.crossing;
  partial.sum[2] += cell.dissipation;
  partial.sum[3] += cell.rounded;
  partial.sum[4] += cell.diagonal * value * value;
  partial.raise(0, std::abs(cell.residual));
  partial.raise(1, -value);
  partial.raise(2, value);
}

inline linear::Balance balance_of(const BalanceSums& total) {
  constexpr double rounding = 2 * std::numeric_limits<double>::epsilon();
  return {total.sum[0],      total.sum[1] / 2,        total.sum[2],
          total.maximum[0],  rounding * total.sum[3], rounding * rounding * total.sum[4],
          -total.maximum[1], total.maximum[2]};
}

}  // namespace detail

template <Storage Known>
linear::Balance find_residual(const Equation& equation, const double* field, double* residual) {
  return detail::balance_of(reduce_nodes<detail::BalanceSums>(
      "kernos::diffusion::residual", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node, detail::BalanceSums& partial) {
        const detail::CellBalance cell = detail::balance_at<Known>(equation, node, field);
        residual[node.offset] = cell.residual;
        detail::add_cell(cell, field[node.offset], partial);
      }));
}

inline linear::Balance find_carried_residual(const Equation& equation,
                                             const UpwindFlux<double>& upwind, double* residual) {
  return detail::balance_of(reduce_nodes<detail::BalanceSums>(
      "kernos::diffusion::carried_residual", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node, detail::BalanceSums& partial) {
        const double value = upwind.field[node.offset];
        detail::CellBalance cell = detail::balance_at<Storage::any>(equation, node, upwind.field);
        if (!equation.is_held(node.offset)) cell.add_given(upwind.heat_gain(node));
        cell.rounded += upwind.heat_rate(node) * std::abs(value);
        residual[node.offset] = cell.residual;
        detail::add_cell(cell, value, partial);
      }));
}

}  // namespace kernos::diffusion
