// What explicit steps share, with a flow or without: the debts of small pieces, and the way through
// a step when the materials change.
#pragma once

#include "kernos/diffusion/field_solver.hpp"

namespace kernos::diffusion {

template <class Real>
class SteppingSolver : public FieldSolver<Real> {
 public:
  explicit SteppingSolver(const Settings& settings);

  Measurement measure(bool with_sketch) const final;

 protected:
  // For constant materials. From step_ on, at least one; returns how many.
  virtual int take_linear_steps(std::int64_t most) = 0;
  // With the materials as they are, to the time `end`.
  virtual void step_by(double dt, double end) = 0;

  Array<Real> debts_;  // by row
  double owed_ = 0;    // to a live flow's fluid, in value times cells

 private:
  int take_steps(std::int64_t most) final;
  void add_state(std::vector<FieldAccess>& fields) final;
  void start_anew() final;

  Array<double> before_;
};

extern template class SteppingSolver<float>;
extern template class SteppingSolver<double>;

}  // namespace kernos::diffusion
