// The explicit step of the listed cells, which is stable however small a piece is.
//
// The links within a cell, and as much of the walls as needs it, are taken implicitly. A piece that
// still exchanges too fast for its capacity is stepped as if it had a larger one. The heat that
// this keeps from it is its debt, of which it is paid a share in each step. So nothing is lost, a
// steady state is exact, and the error is that of a lag of a few steps in the smallest pieces.
#pragma once

#include "kernos/core/interval.hpp"
#include "kernos/diffusion/steps/step_rule.hpp"

namespace kernos::diffusion {

struct StillFluid {
  KERNOS_INLINE static constexpr bool exists() { return false; }
  KERNOS_INLINE static double heat_gain(const Node& /*node*/) { return 0; }
  KERNOS_INLINE static double heat_rate(const Node& /*node*/) { return 0; }
};

template <class Real, class Fluid, class Store>
struct ListedStep {
  // The largest share at which a piece without capacity does not ring.
  static constexpr Real repayment = 0.25;

  StepRule<Real> rule;
  const Real* now;
  const Real* debts;
  Real least, greatest;  // that a repayment may lead to
  Fluid fluid;
  Store store;

  struct Piece {
    Real value, base;
    Real capacity;  // that it is stepped with
    Real lag;       // the part of that which is neither its own nor implicit
    Real debt;
  };

  // What a node would gain per unit of time, and how fast that falls with its value.
  struct Exchanges {
    Real gain = 0;
    Real with_nodes = 0;
    Real with_walls = 0;
  };

  KERNOS_INLINE void add_own_terms(int row, Real value, Exchanges& sums) const {
    const ModelView<Real>& model = rule.model;
    for (int k = model.nodes.first_walls[row]; k < model.nodes.first_walls[row + 1]; ++k) {
      const WallState<Real> wall = model.borders.walls[k];
      sums.gain += wall.rate * (wall.given - value) + wall.gain;
      sums.with_walls += wall.rate;
    }
    if (rule.has_sources) {
      const Place own = model.medium.place(model.nodes.rows[row].offset);
      const Real decay = model.borders.capacities[row] * model.medium.decay(own);
      sums.gain += static_cast<Real>(model.nodes.form(row).volume) * model.source(own) -
                   decay * (value + model.datum);
      sums.with_walls += decay;
    }
    if (!fluid.exists()) return;
    const Node node = model.nodes.node(model.layout, row);
    sums.gain += static_cast<Real>(fluid.heat_gain(node));
    sums.with_nodes += static_cast<Real>(fluid.heat_rate(node));
  }

  template <int Most>
  KERNOS_INLINE void step(const linear::RowLayout::Group& group) const {
    const NodeView& nodes = rule.model.nodes;
    const Real dt = rule.dt;
    linear::CellSystem<Real, Most> system(group.count);
    std::array<Piece, Most> pieces;  // NOLINT(*-member-init): written before read
    linear::visit_places<Most>(group.count, [&](int place) {
      const int row = group.first + place;
      const Real value = now[group.offset_of(place)];
      // Nodes that are solved together count from one value, which spares the rounding of their
      // links.
      Real base = value;
      Exchanges sums;
      for (int k = nodes.rows[row].first_link; k < nodes.rows[row + 1].first_link; ++k) {
        const int other = nodes.others[k];
        const Real weight = rule.model.borders.weights[k];
        if (const int inside = group.place_of(other); inside >= 0) {
          if (inside < place) system.weight(place, inside) += dt * weight;
          base = now[group.first_offset];
        } else {
          sums.gain += weight * (now[other] - value);
          sums.with_nodes += weight;
        }
      }
      add_own_terms(row, value, sums);
      const Real own = rule.model.borders.capacities[row];
      const Real capacity = std::max(own, dt * (sums.with_nodes + sums.with_walls));
      const Real debt = debts[row];
      pieces[place] = {value, base, capacity, std::max(dt * sums.with_nodes - own, Real{0}), debt};
      system.absorptions[place] = capacity;
      system.values[place] = dt * sums.gain + repayment * debt + capacity * (value - base);
    });
    system.solve();
    linear::visit_places<Most>(group.count, [&](int place) {
      const Piece& piece = pieces[place];
      const Real change = system.values[place] - (piece.value - piece.base);
      const Real wanted = piece.value + change;
      const Real value = piece.capacity > 0 ? std::min(std::max(wanted, least), greatest) : wanted;
      const int row = group.first + place;
      // What the bounds or the rounding have kept from it is owed too.
      store(row, group.offset_of(place), value,
            (1 - repayment) * piece.debt + piece.lag * change +
                rule.model.borders.capacities[row] * (change - (value - piece.value)));
    });
  }

  KERNOS_INLINE void operator()(std::int64_t cell) const {
    const linear::RowLayout::Group group = rule.model.nodes.group(static_cast<int>(cell));
    group.count <= 2 ? step<2>(group) : step<linear::most_nodes_in_a_cell>(group);
  }
};

// Calls store(row, offset, value, debt) for each node.
template <class Real, class Fluid, class Store>
void step_listed(const StepRule<Real>& rule, const Real* now, const Real* debts, Interval bounds,
                 const Fluid& fluid, const Store& store) {
  static const std::string label = "kernos::diffusion::step_listed";
  const auto datum = static_cast<double>(rule.model.datum);
  for_each_index(
      label, rule.model.nodes.owned_cells,
      ListedStep<Real, Fluid, Store>{rule, now, debts, static_cast<Real>(bounds.low - datum),
                                     static_cast<Real>(bounds.high - datum), fluid, store});
}

}  // namespace kernos::diffusion
