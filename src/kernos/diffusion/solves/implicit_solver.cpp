// BDF2, started by one backward Euler step. It is L-stable, and unlike TR-BDF2 its first steps do
// not overshoot beside a sudden jump.
#include "kernos/diffusion/solver_variants.hpp"
#include "kernos/diffusion/solves/solving_solver.hpp"

namespace kernos::diffusion {
namespace {

// A step is a backward Euler step from a base, which lies ahead by a share of the last change.
constexpr double second_order = 1.0 / 3;

// Leaves the step's base, and in `now` a guess that continues the last change.
void shift_history(const Array<double>& now, const Array<double>& previous,
                   const Array<double>& base, double ahead) {
  for_each_index(
      "kernos::diffusion::shift_history", std::ssize(now), KOKKOS_LAMBDA(std::int64_t k) {
        const double change = ahead == 0 ? 0 : now(k) - previous(k);
        base(k) = now(k) + (ahead == second_order ? change / 3 : ahead * change);
        previous(k) = now(k);
        now(k) += change;
      });
}

// The same for materials that change. The base is then heat, and the guess stays where the laws are
// known to hold.
void shift_heat(const Equation& equation, const double* now, double* previous, double* heat,
                double ahead) {
  for_each_node(
      "kernos::diffusion::shift_heat", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node) {
        const Place own = equation.place(node.offset);
        const double held = equation.model.heat(own, now[own.offset]);
        heat[own.offset] =
            ahead == 0 ? held
                       : held + ahead * (held - equation.model.heat(own, previous[own.offset]));
        previous[own.offset] = now[own.offset];
      });
}

// The value at which a node would hold that heat, if its capacity stayed as it is.
void find_base(const Equation& equation, const double* now, const double* heat, double* base) {
  for_each_node(
      "kernos::diffusion::find_base", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node) {
        const Place own = equation.place(node.offset);
        const double lacking = heat[own.offset] - equation.model.heat(own, now[own.offset]);
        base[own.offset] =
            now[own.offset] + (lacking == 0 ? 0 : lacking / equation.model.medium.capacity(own));
      });
}

// The largest share that keeps the base within the bounds. The step then stays within them too,
// and is of lower order only while a front is too sharp for it.
double share_within(Interval bounds, double slack, const Equation& equation, const double* now,
                    const double* previous) {
  const auto found = reduce_nodes<Reduction<1>>(
      "kernos::diffusion::share_within", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node, Reduction<1>& partial) {
        const double value = now[node.offset];
        const double change = value - previous[node.offset];
        const double room = (change > 0 ? bounds.high - value : value - bounds.low) + slack;
        if (change != 0 && !equation.is_held(node.offset))
          partial.raise(0, -room / std::abs(change));
      });
  return std::clamp(-found.maximum[0], 0.0, second_order);
}

// Puts what the solve left unbalanced into the cells that changed, in proportion to their change,
// so that a step conserves to rounding and not just to the tolerance.
void restore_balance(const Equation& equation, double net, double* field) {
  const auto total = reduce_nodes<Reduction<1>>(
      "kernos::diffusion::weigh_changes", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node, Reduction<1>& partial) {
        if (equation.is_held(node.offset)) return;
        partial.sum[0] +=
            equation.anchorage(node) * std::abs(field[node.offset] - equation.base[node.offset]);
      });
  const double share = net / total.sum[0];
  // Near a steady state the changes are too small to carry it, and so is any loss.
  if (!(std::abs(share) < 1e-2)) return;
  for_each_node(
      "kernos::diffusion::restore_balance", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node) {
        if (equation.is_held(node.offset)) return;
        field[node.offset] += share * std::abs(field[node.offset] - equation.base[node.offset]);
      });
}

class ImplicitSolver final : public SolvingSolver {
 public:
  explicit ImplicitSolver(const Settings& settings)
      : SolvingSolver(settings),
        previous_(allocate_zeros<double>("kernos::diffusion::previous_value", std::ssize(now_))),
        base_(allocate_zeros<double>("kernos::diffusion::base", std::ssize(now_))),
        heat_(allocate<double>("kernos::diffusion::base",
                               model_.has_laws() ? std::ssize(now_) : 0)) {}

 private:
  void add_state(std::vector<FieldAccess>& fields) override {
    fields.push_back(access("previous_value", previous_));
    if (settings_.medium.network) fields.push_back(listed_access("previous_pieces", previous_));
  }

  double share_ahead() const {
    if (step_ == 0) return 0;
    if (!settings_.advection) return second_order;
    // A solve leaves that much beyond them.
    const Measurement measured = measure_field(field(), settings_.grid, false);
    const double slack = 3 * settings_.stopping.tolerance * (measured.max - measured.min);
    return share_within(bounds_, slack, equation_with(), now_.data(), previous_.data());
  }

  int take_steps(std::int64_t /*most*/) override {
    const double ahead = share_ahead();
    const double shift = (ahead == second_order ? 1.5 : 1 / (1 - ahead)) / settings_.dt;
    const double time = time_at(step_ + 1);
    model_.has_laws()
        ? shift_heat(equation_with(), now_.data(), previous_.data(), heat_.data(), ahead)
        : shift_history(now_, previous_, base_, ahead);
    model_.set_time(time, now_);
    const Equation equation = equation_with(shift, base_.data());
    if (model_.has_laws()) {
      model_.halo().fill_ghosts(previous_.data());
      outcome_.convergence = solve_in_rounds(time, [&] {
        find_base(equation, now_.data(), heat_.data(), base_.data());
        return equation;
      });
    } else {
      if (!linear_ || shift != shift_ || model_.rates_vary_in_time())
        linear_.emplace(equation, model_, &flow_);
      shift_ = shift;
      outcome_.convergence = linear_->solve(equation, now_.data(), settings_.stopping);
    }
    settings_.advection ? trim_to_bounds()
                        : restore_balance(equation, outcome_.convergence->net, now_.data());
    model_.halo().fill_ghosts(now_.data());
    model_.follow(time, now_);
    return 1;
  }

  Array<double> previous_;
  Array<double> base_;
  Array<double> heat_;
  std::optional<EquationSolver> linear_;
  double shift_ = 0;  // for which that was made
};

}  // namespace

std::unique_ptr<Solver> make_implicit_solver(const Settings& settings) {
  return std::make_unique<ImplicitSolver>(settings);
}

}  // namespace kernos::diffusion
