#include "kernos/linear/anderson.hpp"

#include "kernos/device/reduce.hpp"

namespace kernos::linear {
namespace {

constexpr int remembered = AndersonMixing::depth;
using Weights = std::array<double, remembered>;

// Corrections count in units of the first, which keeps them within single precision's range.
struct History {
  std::array<float*, remembered> changes, moves;
  const float* correction;
  double unit;
  int count;   // of the iterations that it holds
  int newest;  // it holds the last correction and step, until complete() has run
};

// Returns each change's product with the newest one and with the correction, whose largest size
// comes too.
Reduction<2 * remembered> complete(const History& history, std::int64_t size) {
  using Result = Reduction<2 * remembered>;
  return reduce_indices<Result>(
             "kernos::linear::mixing_dots", size,
             KOKKOS_LAMBDA(std::int64_t k, Result & partial) {
               const double correction = history.unit * static_cast<double>(history.correction[k]);
               partial.raise(0, std::isnan(correction) ? HUGE_VAL : std::abs(correction));
               if (history.count == 0) return;
               float& change = history.changes[history.newest][k];
               change = static_cast<float>(correction) - change;
               history.moves[history.newest][k] += change;
               unroll<remembered>([&](auto past) {
                 if (past >= history.count) return;
                 const auto other = static_cast<double>(history.changes[past][k]);
                 partial.sum[past] += other * static_cast<double>(change);
                 partial.sum[remembered + past] += other * correction;
               });
             })
      .over_ranks();
}

void take_mixed_step(const History& history, const Weights& weights, int next, double scale,
                     std::int64_t size, double* field) {
  for_each_index(
      "kernos::linear::mixed_step", size, KOKKOS_LAMBDA(std::int64_t k) {
        const double correction = history.unit * static_cast<double>(history.correction[k]);
        double step = correction;
        unroll<remembered>([&](auto past) {
          if (past < history.count)
            step -= weights[past] * static_cast<double>(history.moves[past][k]);
        });
        field[k] += scale * step;
        history.changes[next][k] = static_cast<float>(correction);
        history.moves[next][k] = static_cast<float>(step);
      });
}

// By the normal equations, a little stiffened against changes that are nearly alike.
Weights least_squares(std::array<Weights, remembered> products, Weights weights, int count) {
  for (int k = 0; k < count; ++k) products[k][k] = products[k][k] * (1 + 1e-6) + 1e-300;
  for (int k = 0; k < count; ++k) {
    for (int row = 0; row < count; ++row) {
      const double share = row == k ? 0 : products[row][k] / products[k][k];
      for (int column = 0; column < count; ++column)
        products[row][column] -= share * products[k][column];
      weights[row] -= share * weights[k];
    }
  }
  for (int k = 0; k < count; ++k) weights[k] /= products[k][k];
  return weights;
}

}  // namespace

AndersonMixing::AndersonMixing(std::unique_ptr<const Operator> matrix)
    : matrix_(std::move(matrix)) {
  vectors_.residual = allocate_zeros<double>("kernos::linear::residual", matrix_->size());
  vectors_.correction = allocate_zeros<float>("kernos::linear::correction", matrix_->size());
  for (int k = 0; k < remembered; ++k) {
    vectors_.changes[k] = allocate<float>("kernos::linear::past_changes", matrix_->size());
    vectors_.moves[k] = allocate<float>("kernos::linear::past_moves", matrix_->size());
  }
}

Convergence AndersonMixing::solve(const FindResidual& find_residual, double* field,
                                  const Stopping& stopping) const {
  History history{{}, {}, vectors_.correction.data(), 1, 0, remembered - 1};
  std::ranges::transform(vectors_.changes, history.changes.begin(), data_of<float>);
  std::ranges::transform(vectors_.moves, history.moves.begin(), data_of<float>);
  std::array<Weights, remembered> products{};
  double scale = 0;
  double first_error = 0;
  double noise = 0;  // what rounding leaves of a correction, and of the net flow
  double net_noise = 0;
  for (std::int64_t iterations = 0;; ++iterations) {
    const Balance balance = find_residual(field, vectors_.residual.data());
    if (balance.largest_residual < 1e-290 && std::isfinite(balance.net)) return {iterations};
    const double unit = matrix_->precondition(vectors_.residual.data(), balance.largest_residual,
                                              vectors_.correction.data());
    if (iterations == 0) scale = unit;
    history.unit = unit / scale;
    const Reduction<2 * remembered> found = complete(history, matrix_->size());
    const double error = found.maximum[0] * scale;
    if (iterations == 0) first_error = error;
    noise = std::max({noise, -1e-13 * balance.least, 1e-13 * balance.greatest});
    net_noise = std::max(net_noise, balance.net_noise);
    const double range = balance.greatest - balance.least;
    const double net = std::abs(balance.net);
    const Convergence reached{iterations, error > noise ? error / range : 0,
                              net > net_noise ? net / balance.throughflow : 0, balance.net};
    if (std::max(reached.residual, reached.imbalance) <= stopping.tolerance ||
        error < stopping.reduction * first_error)
      return reached;
    if (iterations == stopping.most_iterations || !std::isfinite(error + net))
      throw NotConverged(reached);
    if (stopping.before_iteration) stopping.before_iteration(iterations);

    Weights overlaps{};
    for (int k = 0; k < history.count; ++k) {
      products[k][history.newest] = products[history.newest][k] = found.sum[k];
      overlaps[k] = found.sum[remembered + k];
    }
    const int next = (history.newest + 1) % remembered;
    take_mixed_step(history, least_squares(products, overlaps, history.count), next, scale,
                    matrix_->size(), field);
    history.newest = next;
    history.count = std::min(history.count + 1, remembered);
  }
}

}  // namespace kernos::linear
