// What a diffusion run says before it starts, and in its reports.
#include "simulation.hpp"

#include "kernos/diffusion/probes.hpp"
#include "kernos/diffusion/scheme.hpp"
#include "kernos/run/grid_text.hpp"
#include "problem.hpp"

namespace kernos::diffusion {
namespace {

class Transient final : public run::Simulation {
 public:
  Transient(const deck::Deck& deck, Problem problem)
      : deck_(deck), problem_(std::move(problem)), probes_(settings_, problem_.probes.points) {}

  run::Plan plan(double memory_available) override {
    run::Plan plan;
    plan.steps = problem_.steps;
    plan.steady = problem_.steady;
    plan.memory = memory_needed(settings_);
    run::require_memory(deck_, "domain.cells", plan.memory, memory_available);
    plan.work_per_step = static_cast<double>(settings_.grid.domain().size()) / 1e9;
    plan.rate_unit = "GCell/s";
    plan.grid = settings_.grid;
    plan.dt = settings_.dt;
    plan.derived = {{"dt", settings_.dt}};
    plan.description = {run::describe(settings_.grid),
                        fmt::format("dt {:.6g} ({}), ending at t = {:.6g}", settings_.dt,
                                    settings_.raw_weights ? "raw weights"
                                                          : fmt::format("stable up to {:.6g}",
                                                                        stable_limit(settings_)),
                                    static_cast<double>(plan.steps) * settings_.dt)};
    return plan;
  }

  void start(std::int64_t step) override {
    solver_ = make_solver(settings_);
    solver_->resume_at(step);
  }

  void advance(std::int64_t steps) override { solver_->advance(steps); }
  std::vector<FieldAccess> snapshot_fields() override { return {solver_->state()}; }
  std::vector<FieldAccess> state_fields() override { return {solver_->state()}; }

  // A chosen step depends on time.end, which a restart may change.
  run::Json save() override { return {{"dt", settings_.dt}}; }

  run::Report report(bool with_sketch) override {
    const Measurement measured = solver_->measure(with_sketch);
    run::Report report;
    report.sketch = measured.sketch;
    report.columns = {{"time", static_cast<double>(solver_->step()) * settings_.dt},
                      {"total", measured.total},
                      {"min", measured.min},
                      {"max", measured.max}};
    report.results = {{"total", measured.total},
                      {"min", measured.min},
                      {"max", measured.max},
                      {"probes", run::Json::object()}};
    const std::vector<double> readings = probes_.read(*solver_);
    for (std::size_t k = 0; k < readings.size(); ++k) {
      const std::string& name = problem_.probes.names[k];
      report.columns.push_back({name + ".value", readings[k]});
      report.results["probes"][name]["value"] = readings[k];
    }
    if (measured.diverged_cell) {
      report.divergence = fmt::format("{}, where the value is not finite; check {}",
                                      run::describe(*measured.diverged_cell, settings_.grid),
                                      settings_.raw_weights && solver_->step() > 0
                                          ? "diffusion.weights"
                                          : "initial.value and the boundaries' expressions");
    }
    return report;
  }

 private:
  const deck::Deck& deck_;
  Problem problem_;
  const Settings& settings_ = problem_.settings;
  Probes probes_;
  std::unique_ptr<Solver> solver_;
};

}  // namespace

std::unique_ptr<run::Simulation> make_simulation(deck::Deck& deck, const Keys& keys,
                                                 const run::Context& context) {
  return std::make_unique<Transient>(deck, read_problem(deck, keys, context));
}

}  // namespace kernos::diffusion
