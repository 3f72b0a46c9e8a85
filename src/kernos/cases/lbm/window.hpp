// The samples of the averaging window, and the statistics of each body's drag and lift.
#pragma once

#include "kernos/cases/lbm/problem.hpp"
#include "kernos/cases/simulation.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

class Window {
 public:
  Window(const Problem& problem, const cases::Json* saved);

  // Steps the solver, stopping for each sample.
  void advance(Solver& solver, std::int64_t steps);

  cases::Json save() const { return {{"count", count_}, {"drag", drag_}, {"lift", lift_}}; }
  void add_results(cases::Json& results) const;

 private:
  const Problem& problem_;
  std::int64_t count_ = 0;
  std::vector<std::vector<double>> drag_;  // forces, by body
  std::vector<std::vector<double>> lift_;
};

}  // namespace kernos::lbm
