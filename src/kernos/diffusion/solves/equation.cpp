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

EquationSolver::EquationSolver(const Equation& first, const Model<double>& model)
    : method_(with_storage(first.model.medium.storage,
                           [&]<Storage Known>() -> std::unique_ptr<const linear::Operator> {
                             using Stencil = EquationStencil<Known>;
                             return std::make_unique<linear::Multigrid<Stencil>>(
                                 Stencil{first}, model.grid(), model.halo());
                           })) {}

linear::Convergence EquationSolver::solve(const Equation& equation, double* field,
                                          const Stopping& stopping) const {
  const auto residual_of = [&](const double* values, double* residual) {
    return with_storage(equation.model.medium.storage, [&]<Storage Known>() {
      return find_residual<Known>(equation, values, residual);
    });
  };
  return method_.solve(residual_of, field, stopping);
}

}  // namespace kernos::diffusion
