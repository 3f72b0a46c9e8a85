// BDF2, started by one backward Euler step. It is L-stable, and unlike TR-BDF2 its first steps do
// not overshoot beside a sudden jump.
#include "kernos/diffusion/field_solver.hpp"
#include "kernos/diffusion/solver_variants.hpp"
#include "kernos/diffusion/solves/equation.hpp"

namespace kernos::diffusion {
namespace {

// Leaves the step's base, and in `now` a guess that continues the last change.
void shift_history(const Array<double>& now, const Array<double>& previous,
                   const Array<double>& base, bool is_first) {
  for_each_index(
      "kernos::diffusion::shift_history", std::ssize(now), KOKKOS_LAMBDA(std::int64_t k) {
        const double change = is_first ? 0 : now(k) - previous(k);
        base(k) = now(k) + change / 3;
        previous(k) = now(k);
        now(k) += change;
      });
}

// Puts what the solve left unbalanced into the cells that changed, in proportion to their change,
// so that a step conserves to rounding and not just to the tolerance.
void restore_balance(const Equation& equation, double net, double* field) {
  const auto total = reduce_cells<Reduction<1>>(
      "kernos::diffusion::weigh_changes", equation.owned,
      KOKKOS_LAMBDA(const Index3& cell, Reduction<1>& partial) {
        const Site site = site_at(equation.model.layout, cell);
        if (equation.is_held(site.offset)) return;
        partial.sum[0] +=
            equation.anchorage(site) * std::abs(field[site.offset] - equation.base[site.offset]);
      });
  const double share = net / total.over_ranks().sum[0];
  // Near a steady state the changes are too small to carry it, and so is any loss.
  if (!(std::abs(share) < 1e-2)) return;
  for_each_site(
      "kernos::diffusion::restore_balance", equation.model.layout, equation.owned, 0,
      KOKKOS_LAMBDA(const Site& site) {
        if (equation.is_held(site.offset)) return;
        field[site.offset] += share * std::abs(field[site.offset] - equation.base[site.offset]);
      });
}

class ImplicitSolver final : public FieldSolver<double> {
 public:
  explicit ImplicitSolver(const Settings& settings)
      : FieldSolver(settings),
        previous_(allocate_zeros<double>("kernos::diffusion::previous_value", std::ssize(now_))),
        base_(allocate<double>("kernos::diffusion::base", std::ssize(now_))) {}

  std::vector<FieldAccess> state() override {
    return {access("value", now_), access("previous_value", previous_)};
  }

 private:
  int take_steps(std::int64_t /*most*/) override {
    const bool is_first = step_ == 0;
    shift_history(now_, previous_, base_, is_first);
    model_.set_time(time_at(step_ + 1), now_);
    const Equation equation{settings_.grid.owned, model_.view(),
                            (is_first ? 1 : 1.5) / settings_.dt, base_.data()};
    if (!linear_ || step_ == 1 || model_.rates_vary_in_time()) linear_.emplace(equation, model_);
    outcome_.convergence = linear_->solve(equation, now_.data(), settings_.stopping);
    restore_balance(equation, outcome_.convergence->net, now_.data());
    model_.halo().fill_ghosts(now_.data());
    return 1;
  }

  Array<double> previous_;
  Array<double> base_;
  std::optional<EquationSolver> linear_;
};

}  // namespace

std::unique_ptr<Solver> make_implicit_solver(const Settings& settings) {
  return std::make_unique<ImplicitSolver>(settings);
}

}  // namespace kernos::diffusion
