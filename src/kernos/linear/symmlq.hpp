// Solves K x = b for a symmetric K that need not be definite, in order to know a response c + b.x.
// Adding x.(b - K x) to that makes its error the square of the solution's, and SYMMLQ keeps only
// five vectors.
//
// A system has, for vectors whose ghosts are up to date in x and 0 in a residual:
//   multiply(x, scale, kept, sum)   sum = scale K x + kept sum
//   precondition(residual, x)       positive definite; returns the product of the two, on all ranks
//   find_residual(x, residual)      in double precision; returns the corrected response
//   share(change, x)                the size of a change beside x, in what matters of x itself
#pragma once

#include "kernos/device/reduce.hpp"
#include "kernos/linear/convergence.hpp"
#include "kernos/linear/lanczos_factor.hpp"

namespace kernos::linear {

struct Response {
  double value = 0;
  double error = 0;        // relative; a bound, as far as the least eigenvalue has been found
  double field_error = 0;  // an estimate, by the system's share()
  std::int64_t iterations = 0;
};

template <class Real>
class Symmlq {
 public:
  explicit Symmlq(std::int64_t size) {
    for (Array<Real>* vector : {&earlier_, &latest_, &conditioned_, &direction_})
      *vector = allocate_zeros<Real>("kernos::linear::lanczos", size);
  }

  // Until the error and the square of the field's are within the tolerance, unless rounding or the
  // limit of iterations comes first.
  template <class System>
  Response solve(const System& system, const Array<Real>& solution, const Stopping& stopping) {
    // A field that is mostly error would pass for one with a fifth of it.
    constexpr double loosest = 1e-3;
    Response response;
    Stopping next = stopping;
    // The recurrences drift from the true residual, so that has the last word.
    for (double before = HUGE_VAL;;) {
      response.value = system.find_residual(solution.data(), latest_.data());
      const double squared = system.precondition(latest_.data(), conditioned_.data());
      response.error = std::abs(squared / (least_eigenvalue_ * response.value));
      if (response.iterations > 0) {
        response.field_error = system.share(conditioned_.data(), solution.data());
        const double excess =
            response.field_error * response.field_error / std::min(stopping.tolerance, loosest);
        if (response.error <= stopping.tolerance && excess <= 1) return response;
        next.tolerance = std::min(stopping.tolerance, response.error / std::max(4 * excess, 4.0));
      }
      if (!(squared > 0 && squared < before / 2) || response.iterations == stopping.most_iterations)
        return response;
      before = squared;
      improve(system, solution, std::sqrt(squared), next, response);
    }
  }

  // The rest is public only because nvcc wants that of a function with a kernel in it.
  static double dot(const Array<Real>& a, const Array<Real>& b) {
    const auto total = reduce_indices<Reduction<1>>(
        "kernos::linear::dot", std::ssize(a),
        KOKKOS_LAMBDA(std::int64_t k, Reduction<1> & partial) {
          partial.sum[0] += static_cast<double>(a(k)) * static_cast<double>(b(k));
        });
    return ranks::sum_of(total.sum[0]);
  }

  static void combine(const Array<Real>& target, Real kept, Real added, const Real* source) {
    Real* const values = target.data();
    for_each_index(
        "kernos::linear::combine", std::ssize(target), KOKKOS_LAMBDA(std::int64_t k) {
          values[k] = multiply_add(added, source[k], kept * values[k]);
        });
  }

  void apply(const LanczosFactor::Turn& turn, double norm, Real* solution) const {
    const auto cosine = static_cast<Real>(turn.cosine);
    const auto sine = static_cast<Real>(turn.sine);
    const auto length = static_cast<Real>(turn.length);
    const auto scale = static_cast<Real>(1 / norm);
    const Real* const conditioned = conditioned_.data();
    Real* const direction = direction_.data();
    for_each_index(
        "kernos::linear::turn", std::ssize(direction_), KOKKOS_LAMBDA(std::int64_t k) {
          const Real next = scale * conditioned[k];
          solution[k] += length * (cosine * direction[k] + sine * next);
          direction[k] = sine * direction[k] - cosine * next;
        });
  }

 private:
  // The vectors are stored without being normalised.
  template <class System>
  void improve(const System& system, const Array<Real>& solution, double norm,
               const Stopping& stopping, Response& response) {
    LanczosFactor factor(norm);
    const auto real = [](double value) { return static_cast<Real>(value); };
    combine(direction_, 0, real(1 / norm), conditioned_.data());
    for (double earlier_norm = HUGE_VAL, first_norm = norm;;) {
      if (stopping.before_iteration) stopping.before_iteration(response.iterations);
      system.multiply(conditioned_.data(), real(1 / norm), real(-norm / earlier_norm),
                      earlier_.data());
      const double diagonal = dot(conditioned_, earlier_) / norm;
      combine(earlier_, 1, real(-diagonal / norm), latest_.data());
      std::swap(earlier_, latest_);
      earlier_norm = norm;
      norm = std::sqrt(std::abs(system.precondition(latest_.data(), conditioned_.data())));
      factor.add_row(diagonal, norm);
      const double least = std::min(least_eigenvalue_, factor.least_eigenvalue());
      const double residual = factor.residual();
      const double wanted = 0.9 * stopping.tolerance * least * (response.value + factor.gain());
      const double noise = 10 * static_cast<double>(std::numeric_limits<Real>::epsilon());
      if (++response.iterations == stopping.most_iterations || residual * residual <= wanted ||
          !(residual > noise * first_norm)) {
        least_eigenvalue_ = least;
        return combine(solution, 1, real(factor.last_length()), direction_.data());
      }
      apply(factor.turn(), norm, solution.data());
    }
  }

  Array<Real> earlier_, latest_;  // Lanczos vectors, of the kind of a residual
  Array<Real> conditioned_;       // the latest, after the preconditioner
  Array<Real> direction_;
  double least_eigenvalue_ = 1;
};

}  // namespace kernos::linear
