#include "kernos/diffusion/solves/equation.hpp"

#include "kernos/diffusion/solves/balance.hpp"
#include "kernos/linear/multigrid.hpp"

namespace kernos::diffusion {

// The equation as the multigrid takes it, for one way to store the medium.
template <Storage Known>
struct EquationStencil {
  Equation equation;

  KERNOS_INLINE const Layout& layout() const { return equation.model.layout; }
  KERNOS_INLINE unsigned absorbing_faces() const { return equation.model.faces.driven; }
  KERNOS_INLINE double conductance(const Site& site, int face) const {
    return equation.conductance<Known>(site, face);
  }
  KERNOS_INLINE double absorption(const Site& site) const {
    return equation.absorption<Known>(site);
  }
  KERNOS_INLINE bool is_held(std::int64_t offset) const { return equation.is_held<Known>(offset); }
};

template <Storage Known>
struct ListedStencil : EquationStencil<Known> {
  linear::Rows rows;
};

// With first-order upwinding, which has no negative weight.
struct CarriedStencil : ListedStencil<Storage::any> {
  static constexpr bool is_directed = true;

  KERNOS_INLINE unsigned absorbing_faces() const { return ~0U; }
  KERNOS_INLINE double conductance(const Site& site, int face) const {
    // A smoother's site does not know its faces, and has no use for a neighbour that is not there.
    if (site.steps[face] == 0) return 0;
    return equation.conductance(site, face) + std::max(equation.carried(site, face), 0.0);
  }
  KERNOS_INLINE double absorption(const Site& site) const {
    return equation.absorption(site) + equation.carried_from_outside(site);
  }
};

namespace {

// With a flow the weights are a copy, to which it is added.
void fill_rows(const Equation& equation, double* absorptions, double* weights) {
  const NodeView nodes = equation.model.nodes;
  for_each_index(
      "kernos::diffusion::fill_rows", nodes.owned_rows, KOKKOS_LAMBDA(std::int64_t row) {
        const Node node = nodes.node(equation.model.layout, static_cast<int>(row));
        absorptions[row] = equation.anchorage(node);
        const NodeForm& form = nodes.form(node.row);
        unsigned passed = nodes.is_first(node) ? 0 : ~0U;
        for (int k = 0; k < form.links && weights != nullptr; ++k) {
          const LinkForm& link = nodes.link_forms[form.first_link + k];
          const int number = nodes.rows[row].first_link + k;
          weights[number] = equation.model.borders.weights[number];
          if (link.face == Border::inside || link.piece != 0 || (passed & bit_of(link.face)) != 0)
            continue;
          weights[number] += std::max(equation.carried(node, link.face), 0.0);
          passed |= bit_of(link.face);
        }
      });
}

template <class Stencil>
std::unique_ptr<const linear::Operator> multigrid_for(const Stencil& stencil,
                                                      const Model<double>& model) {
  return std::make_unique<linear::Multigrid<Stencil>>(stencil, model.grid(), model.halo());
}

}  // namespace

EquationSolver::EquationSolver(const Equation& first, const Model<double>& model,
                               const CarryingFlow<double>* flow)
    : row_absorptions_(allocate<double>("kernos::diffusion::rows", first.model.nodes.owned_rows)),
      row_weights_(allocate<double>("kernos::diffusion::rows",
                                    first.fluid_capacity > 0 ? model.nodes().link_count() : 0)),
      flow_(flow) {
  fill_rows(first, row_absorptions_.data(), data_of(row_weights_));
  const linear::Rows rows{
      first.model.nodes,
      first.fluid_capacity > 0 ? row_weights_.data() : first.model.borders.weights,
      row_absorptions_.data()};
  const Storage storage = first.model.medium.storage;
  if (first.fluid_capacity > 0) {
    directed_.emplace(multigrid_for(CarriedStencil{{{first}, rows}}, model));
  } else if (first.model.sinks != nullptr ||
             (rows.numbers != nullptr && storage != Storage::labels)) {
    symmetric_.emplace(multigrid_for(ListedStencil<Storage::any>{{first}, rows}, model));
  } else if (rows.numbers != nullptr) {
    symmetric_.emplace(multigrid_for(ListedStencil<Storage::labels>{{first}, rows}, model));
  } else {
    symmetric_.emplace(with_storage(storage, [&]<Storage Known>() {
      return multigrid_for(EquationStencil<Known>{first}, model);
    }));
  }
}

linear::Convergence EquationSolver::solve(const Equation& equation, double* field,
                                          const Stopping& stopping) const {
  const auto residual_of = [&](const double* values, double* residual) {
    if (directed_) return find_carried_residual(equation, flow_->upwind_of(values), residual);
    return with_storage(equation.model.medium.storage, [&]<Storage Known>() {
      return find_residual<Known>(equation, values, residual);
    });
  };
  return directed_ ? directed_->solve(residual_of, field, stopping)
                   : symmetric_.value().solve(residual_of, field, stopping);
}

}  // namespace kernos::diffusion
