#include "kernos/linear/conjugate_gradients.hpp"

#include "kernos/device/reduce.hpp"

namespace kernos::linear {
namespace {

using Vectors = ConjugateGradients::Vectors;

// Residual and product stay 0 in padding and ghosts, so these loops need not skip those. There the
// other vectors follow the cells that they stand for, with no exchange.
std::array<double, 2> dot_with_residual_and_product(const Vectors& vectors, const float* other) {
  const double* const residual = vectors.residual.data();
  const double* const product = vectors.product.data();
  const auto total = reduce_indices<Reduction<2>>(
      "kernos::linear::dots", std::ssize(vectors.residual),
      KOKKOS_LAMBDA(std::int64_t k, Reduction<2> & partial) {
        partial.sum[0] += residual[k] * static_cast<double>(other[k]);
        partial.sum[1] += product[k] * static_cast<double>(other[k]);
      });
  return total.over_ranks().sum;
}

void turn_direction(const Vectors& vectors, float kept) {
  const float* const correction = vectors.correction.data();
  float* const direction = vectors.direction.data();
  for_each_index(
      "kernos::linear::turn_direction", std::ssize(vectors.direction),
      KOKKOS_LAMBDA(std::int64_t k) {
        direction[k] = multiply_add(kept, direction[k], correction[k]);
      });
}

// Returns the new residual's sum and largest size.
Reduction<1> move_along(const Vectors& vectors, double length, double* field) {
  const float* const direction = vectors.direction.data();
  const double* const product = vectors.product.data();
  double* const residual = vectors.residual.data();
  return reduce_indices<Reduction<1>>(
      "kernos::linear::move_along", std::ssize(vectors.residual),
      KOKKOS_LAMBDA(std::int64_t k, Reduction<1> & partial) {
        const double left = multiply_add(-length, product[k], residual[k]);
        field[k] = multiply_add(length, static_cast<double>(direction[k]), field[k]);
        residual[k] = left;
        partial.sum[0] += left;
        partial.raise(0, std::abs(left));
      });
}

struct Progress {
  Balance balance;
  double error = 0;  // its dissipation, as the preconditioner estimates it
  std::int64_t iterations = 0;

  // The start's rounding stays in the answer; a field that tends to 0 would else never get there.
  void refresh(Balance fresh) {
    fresh.net_noise = std::max(fresh.net_noise, balance.net_noise);
    fresh.dissipation_noise = std::max(fresh.dissipation_noise, balance.dissipation_noise);
    balance = fresh;
  }

  bool is_exact() const { return balance.largest_residual < 1e-290 && std::isfinite(balance.net); }

  bool meets(double tolerance) const {
    return std::abs(error) <=
               tolerance * tolerance * balance.dissipation + balance.dissipation_noise &&
           std::abs(balance.net) <= tolerance * balance.throughflow + balance.net_noise;
  }

  // What rounding alone explains counts as 0.
  Convergence summary() const {
    const auto ratio = [](double part, double whole, double noise) {
      return whole <= noise && std::abs(part) <= noise ? 0 : std::abs(part) / whole;
    };
    return {iterations, std::sqrt(ratio(error, balance.dissipation, balance.dissipation_noise)),
            ratio(balance.net, balance.throughflow, balance.net_noise), balance.net};
  }
};

}  // namespace

ConjugateGradients::ConjugateGradients(std::unique_ptr<const Operator> matrix)
    : matrix_(std::move(matrix)) {
  const std::int64_t size = matrix_->size();
  vectors_ = {allocate_zeros<double>("kernos::linear::residual", size),
              allocate_zeros<double>("kernos::linear::product", size),
              allocate_zeros<float>("kernos::linear::correction", size),
              allocate_zeros<float>("kernos::linear::direction", size)};
}

// The flexible form (Notay), which tolerates the preconditioner's rounding.
Convergence ConjugateGradients::solve(const FindResidual& find_residual, double* field,
                                      const Stopping& stopping) const {
  Progress progress;
  const auto refresh = [&] { progress.refresh(find_residual(field, vectors_.residual.data())); };
  refresh();
  bool is_fresh = true;
  double first_error = 0;
  double curvature = 0;  // along the last direction
  while (!progress.is_exact()) {
    const double unit = matrix_->precondition(
        vectors_.residual.data(), progress.balance.largest_residual, vectors_.correction.data());
    const auto [error, overlap] =
        dot_with_residual_and_product(vectors_, vectors_.correction.data());
    progress.error = error * unit;
    if (progress.meets(stopping.tolerance)) {
      // The updated residual and the scales were estimates, so the field itself has the last word.
      if (!std::exchange(is_fresh, true)) refresh();
      if (progress.meets(stopping.tolerance)) return progress.summary();
      continue;
    }
    if (progress.iterations == 0) first_error = progress.error;
    if (std::abs(progress.error) < stopping.reduction * stopping.reduction * first_error)
      return progress.summary();
    if (progress.iterations == stopping.most_iterations || !std::isfinite(error)) {
      refresh();
      throw NotConverged(progress.summary());
    }

    if (stopping.before_iteration) stopping.before_iteration(progress.iterations);
    turn_direction(vectors_, curvature > 0 ? static_cast<float>(-overlap / curvature) : 0);
    matrix_->multiply(vectors_.direction.data(), vectors_.product.data());
    const auto [slope, bend] = dot_with_residual_and_product(vectors_, vectors_.direction.data());
    curvature = bend;
    const double length = curvature > 0 ? slope / curvature : 0;
    const Reduction<1> left = move_along(vectors_, length, field).over_ranks();
    progress.balance.net = left.sum[0];
    progress.balance.largest_residual = left.maximum[0];
    // From a flat start the dissipation can only grow, and by this much.
    progress.balance.dissipation = std::max(progress.balance.dissipation, length * slope);
    ++progress.iterations;
    is_fresh = false;
  }
  return {progress.iterations};
}

}  // namespace kernos::linear
