#include "kernos/diffusion/solves/solving_solver.hpp"

#include "kernos/diffusion/laws/heat_change.hpp"

namespace kernos::diffusion {
namespace {

// For Aitken's rule: the last round's change times how this one differs from it, and that
// difference squared. The last is then replaced. Also the largest change.
Reduction<2> compare_changes(const ModelView<double>& model, const Box& owned, const double* before,
                             const double* field, float* last_changes) {
  return reduce_nodes<Reduction<2>>(
      "kernos::diffusion::compare_changes", model, owned,
      KOKKOS_LAMBDA(const Node& node, Reduction<2>& partial) {
        const double change = field[node.offset] - before[node.offset];
        const auto last = static_cast<double>(last_changes[node.offset]);
        partial.sum[0] += last * (change - last);
        partial.sum[1] += (change - last) * (change - last);
        partial.raise(0, std::abs(change));
        last_changes[node.offset] = static_cast<float>(change);
      });
}

void shorten_change(const Array<double>& before, const Array<double>& field, double share) {
  for_each_index(
      "kernos::diffusion::shorten_change", std::ssize(field),
      KOKKOS_LAMBDA(std::int64_t k) { field(k) = before(k) + share * (field(k) - before(k)); });
}

void clamp_field(const Array<double>& field, Interval bounds) {
  for_each_index(
      "kernos::diffusion::trim_to_bounds", std::ssize(field),
      KOKKOS_LAMBDA(std::int64_t k) { field(k) = std::clamp(field(k), bounds.low, bounds.high); });
}

}  // namespace

Equation SolvingSolver::equation_with(double shift, const double* base) const {
  return {settings_.grid.owned,
          model_.view(),
          shift,
          base,
          flow_.flow().rates(),
          settings_.advection ? settings_.medium.materials[0].capacity : 0};
}

void SolvingSolver::trim_to_bounds() const {
  if (settings_.advection) clamp_field(now_, bounds_);
}

Convergence SolvingSolver::solve_in_rounds(double time,
                                           const std::function<Equation()>& linearised) {
  const auto before = allocate<double>("kernos::diffusion::value_before", std::ssize(now_));
  const auto last_changes =
      allocate_zeros<float>("kernos::diffusion::last_changes", std::ssize(now_));
  Stopping stopping = settings_.stopping;
  stopping.reduction = 0.01;
  std::int64_t iterations = 0;
  double share = 1;
  double change = 0;
  int halvings = 0;
  model_.follow(time, now_);
  for (std::int64_t round = 0; round < stopping.most_iterations; ++round) {
    copy_field(now_, before);
    const Equation equation = linearised();
    Convergence reached;
    try {
      reached = EquationSolver(equation, model_, &flow_).solve(equation, now_.data(), stopping);
    } catch (const NotConverged&) {
      if (round == 0) throw;
      throw NotSettled(round, change);
    }
    if (reached.iterations == 0) return reached.iterations = iterations, reached;
    iterations += reached.iterations;

    // Rounds that swing to and fro are damped.
    const Reduction<2> compared = compare_changes(equation.model, equation.owned, before.data(),
                                                  now_.data(), last_changes.data());
    change = compared.maximum[0];
    if (round > 0 && compared.sum[1] > 0) share *= -compared.sum[0] / compared.sum[1];
    share = share > 0 ? std::clamp(share, 0.05, 1.0) : 1;
    if (share < 1) shorten_change(before, now_, share);
    if (settings_.is_transient()) keep_heat(model_, before.data(), now_.data());
    // So is one that overshoots to where a law does not hold.
    for (;; ++halvings) {
      try {
        model_.follow(time, now_);
        break;
      } catch (const BrokenLaw& broken) {
        if (broken.kind == BrokenLaw::Kind::value || std::abs(broken.value) > 1e30)
          throw NotSettled(round + 1, change);
        if (halvings == 30) throw;
        shorten_change(before, now_, 0.5);
      }
    }
  }
  throw NotSettled(stopping.most_iterations, change);
}

}  // namespace kernos::diffusion
