#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>

namespace kernos::linear {

// When a linear solve ends.
struct Stopping {
  double tolerance = 1e-8;  // on both the residual and the imbalance
  std::int64_t most_iterations = 500;
  // Gets the count so far. If it throws, the field is left as a guess to go on from.
  std::function<void(std::int64_t)> before_iteration{};
  // Above 0, it also ends once the residual has shrunk by this factor, as a nonlinear solve wants.
  double reduction = 0;
};

// How a linear solve ended.
struct Convergence {
  std::int64_t iterations = 0;
  double residual = 0;   // in the preconditioner's norm, over the root of the field's dissipation
  double imbalance = 0;  // |in - out| over their mean
  double net = 0;        // in - out, per volume of a cell
};

struct NotConverged : std::runtime_error {
  Convergence reached;

  explicit NotConverged(const Convergence& last)
      : std::runtime_error("the linear solve did not converge"), reached(last) {}
};

}  // namespace kernos::linear
