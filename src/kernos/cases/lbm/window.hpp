// The samples of the averaging window, and the statistics of each body's drag and lift.
#pragma once

#include "kernos/cases/lbm/problem.hpp"
#include "kernos/cases/simulation.hpp"
#include "kernos/lbm/readout/oscillation.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

class Window {
 public:
  // A restart that changes [average] opens a new window.
  Window(const deck::Deck& deck, const Problem& problem, const cases::Context& context);

  // Whether it goes on from the checkpoint's.
  bool is_restored() const { return is_restored_; }

  // Steps the solver, stopping for each sample. `on_sample` is called with those of the fields.
  void advance(Solver& solver, std::int64_t steps,
               const std::function<void(std::int64_t)>& take_steps,
               const std::function<void()>& on_sample);

  cases::Json save() const;
  void add_results(cases::Json& results) const;
  void add_warnings(cases::Report& report) const;

 private:
  void restore(const cases::Json& saved);
  std::array<Oscillation, 2> drag_and_lift(std::size_t body) const;

  const Problem& problem_;
  bool is_restored_ = false;
  std::int64_t first_step_ = 0;
  std::int64_t force_every_ = 1;
  std::int64_t count_ = 0;                     // of the samples of the fields
  std::vector<std::array<Series, 2>> forces_;  // drag and lift, by body
  std::vector<double> power_sums_;             // over the same samples
};

}  // namespace kernos::lbm
