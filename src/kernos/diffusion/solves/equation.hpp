// The system of a steady state or an implicit step, with no matrix. In each free node
//   inflow + source - decay capacity u + shift capacity (base - u) = 0.
#pragma once

#include "kernos/diffusion/advection/carrying_flow.hpp"
#include "kernos/linear/anderson.hpp"

namespace kernos::diffusion {

struct Equation {
  Box owned;
  ModelView<double> model;
  double shift = 0;
  const double* base = nullptr;
  FaceRates<double> flow{};
  double fluid_capacity = 0;  // 0 without a flow

  template <Storage Known = Storage::any>
  KERNOS_INLINE Place place(std::int64_t offset) const {
    return model.medium.place<Known>(offset);
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE bool is_held(std::int64_t offset) const {
    return model.medium.is_held<Known>(place<Known>(offset));
  }

  // These two are for whole cells, and leave out the flow.
  template <Storage Known = Storage::any>
  KERNOS_INLINE double conductance(const Site& site, int face) const {
    return model.medium.exchange<Known>(face, place<Known>(site.offset),
                                        place<Known>(site.beyond(face)));
  }

  // What the cell loses for each unit of its value, other than to cells.
  template <Storage Known = Storage::any>
  KERNOS_INLINE double absorption(const Site& site) const {
    double rate = own_loss<Known>(place<Known>(site.offset));
    if ((site.faces & model.faces.driven) == 0) return rate;
    unroll<face_count>(
        [&](auto face) { rate += model.faces.feedback[face] * model.face_cell(site, face).rate; });
    return rate;
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE double own_loss(const Place& own) const {
    const double rate =
        model.medium.capacity<Known>(own) * (shift + model.medium.decay<Known>(own));
    return Known == Storage::any && model.sinks != nullptr ? rate + model.sinks[own.offset] : rate;
  }

  // What a flow brings in through a face for each unit of the difference; below 0 if it leaves.
  KERNOS_INLINE double carried(const Site& site, int face) const {
    return fluid_capacity == 0 ? 0 : fluid_capacity * flow.inward(model.layout, site, face);
  }
  KERNOS_INLINE double carried_from_outside(const Site& site) const {
    double rate = 0;
    for (int face = 0; face < face_count; ++face) {
      if ((site.faces & model.faces.driven & bit_of(face)) != 0)
        rate += std::max(carried(site, face), 0.0);
    }
    return rate;
  }

  // Calls visit(other, face) for each node that anything passes to or from.
  template <class Visit>
  KERNOS_INLINE void visit_joined(const Node& node, const Visit& visit) const {
    if (node.row < 0) {
      unroll<face_count>([&](auto face) {
        if ((node.faces & bit_of(face)) == 0 &&
            (conductance(node, face) > 0 || carried(node, face) != 0))
          visit(static_cast<int>(node.beyond(face)), int{face});
      });
      return;
    }
    const NodeForm& form = model.nodes.form(node.row);
    for (int k = 0; k < form.links; ++k) {
      const int number = model.nodes.rows[node.row].first_link + k;
      if (model.borders.weights[number] > 0)
        visit(model.nodes.others[number], int{model.nodes.link_forms[form.first_link + k].face});
    }
    for (int face = 0; face < face_count && model.nodes.is_first(node); ++face) {
      if ((node.faces & bit_of(face)) == 0 && carried(node, face) != 0)
        visit(static_cast<int>(node.beyond(face)), face);
    }
  }

  // What any node loses for each unit of its value and does not get back: to held neighbours too.
  KERNOS_INLINE double anchorage(const Node& node) const {
    double rate = model.nodes.is_first(node) ? carried_from_outside(node) : 0;
    if (node.row < 0) {
      rate += absorption(node);
      linear::visit_neighbours(*this, node, [&](std::int64_t other, double exchange) {
        if (is_held(other)) rate += exchange;
      });
      return rate;
    }
    for (int k = model.nodes.first_walls[node.row]; k < model.nodes.first_walls[node.row + 1]; ++k)
      rate += model.borders.walls[k].rate;
    return rate + model.nodes.volume(node) * own_loss(place(node.offset));
  }
};

// For any equation with the rates and the shift of the first: conjugate gradients, or with a flow
// Anderson's mixing around the upwind scheme's multigrid.
class EquationSolver {
 public:
  EquationSolver(const Equation& first, const Model<double>& model,
                 const CarryingFlow<double>* flow = nullptr);

  linear::Convergence solve(const Equation& equation, double* field,
                            const Stopping& stopping) const;

 private:
  Array<double> row_absorptions_, row_weights_;
  const CarryingFlow<double>* flow_;
  std::optional<linear::ConjugateGradients> symmetric_;
  std::optional<linear::AndersonMixing> directed_;
};

}  // namespace kernos::diffusion
