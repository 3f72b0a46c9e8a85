// The diffusion run within a flow's. The flow takes a few steps with the buoyancy as it is, and the
// heat then catches up with the velocity as it is.
#pragma once

#include "kernos/cases/diffusion/simulation.hpp"
#include "kernos/cases/heat/problem.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::heat {

class Heat {
 public:
  Heat(deck::Deck& deck, const lbm::Keys& keys, const lbm::Problem& flow,
       const cases::Context& context);

  void add_to(cases::Plan& plan);
  void start(lbm::Solver& flow);
  void advance(std::int64_t steps);  // both

  // Must come before anything is read of either. Between two of its steps the heat looks ahead to
  // the flow's time, and later goes back. So no result depends on when others were asked for.
  void catch_up();

  void add_to(cases::Report& report);
  void complete(cases::Json& results) const;
  void conclude(cases::Report& report);
  Sketch sketch() { return run_->sketches()[0]; }
  FieldAccess temperature() const;
  // For a picture on the host, which shows the temperature in those bodies.
  FieldAccess without_conductors(FieldAccess labels) const;
  std::vector<double> read_at(const std::vector<Vector3>& points) const;

  // With those of the flow.
  std::unique_ptr<cases::Fields> fields(std::unique_ptr<cases::Fields> others);

  std::vector<FieldAccess> state_fields();
  cases::Json save();

 private:
  class JoinedFields;

  diffusion::CarriedSolver& carried() const { return *run_->solver().carried(); }
  void take_velocity();
  void step_to_flow();
  void give_buoyancy();
  void go_back();

  const lbm::Problem& flow_problem_;
  std::int64_t first_step_;
  std::unique_ptr<diffusion::Run> run_;
  Coupling coupling_;
  lbm::Solver* flow_ = nullptr;
  bool has_given_ = false;  // the buoyancy of the field as it is
  bool has_caught_up_ = false;
  bool is_ahead_ = false;
};

}  // namespace kernos::heat
