// A run of two fluids, as the loop sees it.
#include "kernos/cases/two_fluids/simulation.hpp"

#include <fmt/format.h>

#include "kernos/cases/fields/grid_fields.hpp"
#include "kernos/cases/lbm/description.hpp"
#include "kernos/cases/lbm/final_outputs.hpp"
#include "kernos/cases/lbm/flow_plan.hpp"
#include "kernos/cases/two_fluids/description.hpp"
#include "kernos/cases/two_fluids/pictures.hpp"
#include "kernos/cases/two_fluids/relative_permeability.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::two_fluids {
namespace {

using cases::Json;

class TwoFluids final : public cases::Simulation {
 public:
  TwoFluids(deck::Deck& deck, const lbm::Keys& keys, const cases::Context& context)
      : deck_(deck),
        folder_(context.folder),
        saved_(context.saved),
        problem_(two_fluids::read_problem(deck, keys, context)),
        probes_(problem_.settings, problem_.probes.points) {}

  void require_end() const override { problem_.duration.require_end(deck_); }

  cases::Plan plan(double memory_available) override {
    cases::require_memory(deck_, "domain.cells",
                          2 * static_cast<double>(problem_.grid.owned.size()), memory_available);
    obstacles_ = std::make_shared<const lbm::Obstacles>(lbm::checked_obstacles(deck_, problem_));
    fingerprint_ = lbm::checked_fingerprint(deck_, problem_.settings, *obstacles_, saved_);
    if (problem_.chooses_layout) {
      problem_.settings.is_sparse =
          two_fluids::prefers_sparse(problem_.grid, obstacles_->labels) ||
          ranks::any(memory_needed(problem_.both(), *obstacles_) > memory_available);
    }
    cases::Plan plan = lbm::plan_flow(deck_, problem_, *obstacles_);
    if (has_relative_permeability(problem_))
      require_way_through(deck_, problem_, obstacles_->labels);
    for (const std::optional<Formula>& fraction : problem_.second.fractions) {
      if (!plan.steady || !fraction) continue;
      plan.driven_until = std::max(plan.driven_until,
                                   cases::settling_step(*fraction, cases::region_of(problem_.grid),
                                                        *plan.steady, plan.dt, plan.steps));
    }
    describe(deck_, problem_, plan);
    lbm::describe_obstacles(problem_, *obstacles_, plan);
    plan.memory = memory_needed(problem_.both(), *obstacles_);
    cases::require_memory(deck_, "domain.cells", plan.memory, memory_available);
    return plan;
  }

  void start(std::int64_t step) override {
    if (has_relative_permeability(problem_)) {
      lone_fluxes_ = saved_ != nullptr ? saved_->at("lone_fluxes").get<std::array<double, 2>>()
                                       : find_lone_fluxes(problem_, *obstacles_);
    }
    solver_ = make_solver(problem_.both(), *obstacles_);
    if (saved_ == nullptr) return solver_->start();
    solver_->resume_at(step, saved_->at("base_pressure"));
    first_compression_ = saved_->at("first_compression");
  }

  void advance(std::int64_t steps) override { solver_->advance(steps); }

  cases::Report report() override {
    const Observation seen{time(), solver_->measure(), probes_.read(*solver_),
                           fractions_at(problem_.grid, problem_.probes.points, *solver_)};
    cases::Report report = make_report(problem_, seen);
    if (has_relative_permeability(problem_))
      add_relative_permeabilities(problem_, seen.measured, lone_fluxes_, report);
    if (solver_->step() == 0) check_start(report);
    check_compression(seen.measured, report);
    return report;
  }

  std::vector<Sketch> sketches() override { return solver_->sketches(); }

  std::vector<FieldAccess> snapshot_fields() override {
    std::vector<FieldAccess> list = solver_->fields();
    list.push_back(label());
    return list;
  }

  std::unique_ptr<cases::Fields> fields() override {
    return cases::fields_of(*solver_, label(), problem_.grid);
  }

  std::vector<FieldAccess> state_fields() override { return solver_->state(); }

  Json save() override {
    return {{"geometry", fingerprint_},
            {"has_thin_walls", problem_.settings.has_thin_walls},
            {"base_pressure", solver_->base_pressure()},
            {"first_compression", first_compression_},
            {"lone_fluxes", lone_fluxes_}};
  }

  void conclude(cases::Report& report) override {
    if (!has_relative_permeability(problem_) || problem_.duration.steady) return;
    report.warnings["unsteady"] =
        "the relative permeabilities are those of the last step, which may not be steady; set "
        "time.steady";
  }

  std::string picture() override {
    return problem_.pictures ? draw_slice(problem_, snapshot_fields(), time()) : "";
  }

  std::string draw_bodies() const override { return lbm::draw_obstacles(problem_, *obstacles_); }

  void finish(const io::History* history) override {
    if (!folder_) return;
    lbm::write_lines(*folder_, problem_, *solver_, "fraction",
                     [this](const std::vector<Vector3>& points) {
                       return fractions_at(problem_.grid, points, *solver_);
                     });
    if (!problem_.pictures) return;
    const std::string slice = picture();
    ranks::on_first([&] {
      io::replace_text(folder_->slice_picture(), slice);
      io::replace_text(folder_->fluids_picture(), draw_course(problem_, history->read()));
    });
  }

 private:
  double time() const {
    return static_cast<double>(solver_->step()) * lbm::Units(problem_.settings).time;
  }
  FieldAccess label() const { return cases::label_field({obstacles_, &obstacles_->labels}); }

  void check_start(cases::Report& report) const {
    const SecondFluid& second = problem_.second;
    const double found = report.results["second_fluid"]["saturation"];
    if (second.saturation && std::abs(found - *second.saturation) > 0.005) {
      report.warnings["saturation"] = fmt::format(
          "{} is not met: it is {:.3g}, since many cells rank alike; give second_fluid.initial a "
          "formula that varies through the pores",
          deck_.quote("second_fluid.saturation"), found);
    } else if (!second.saturation && second.initial && found < 1e-9) {
      report.warnings["empty"] =
          deck_.quote("second_fluid.initial") + " is positive in no cell of fluid";
    }
  }

  // A gas is far softer on the lattice than its liquid is.
  void check_compression(const Measurement& measured, cases::Report& report) {
    for (int fluid = 0; fluid < 2; ++fluid) {
      const auto& now = measured.fluids[fluid].compression;
      if (!now) continue;
      Json& first = first_compression_[fluid];
      if (first.is_null() || solver_->step() == 0) first = *now;
      const double change =
          std::max(first[0].get<double>() - (*now)[0], (*now)[1] - first[1].get<double>());
      if (change < 0.1) continue;
      report.warnings["compression"] = fmt::format(
          "the pressure in the {} fluid has changed by {:.2g} of its stiffness on the lattice, so "
          "where it is trapped its volume is off by as much; a step half as long makes that a "
          "quarter",
          fluid == 0 ? "first" : "second", change);
    }
  }

  const deck::Deck& deck_;
  std::optional<io::OutputFolder> folder_;
  const Json* saved_;
  Problem problem_;
  lbm::Probes probes_;
  std::shared_ptr<const lbm::Obstacles> obstacles_;
  std::uint64_t fingerprint_ = 0;
  std::unique_ptr<Solver> solver_;
  std::array<double, 2> lone_fluxes_{};
  Json first_compression_ = Json::array({nullptr, nullptr});
};

}  // namespace

std::unique_ptr<cases::Simulation> make_simulation(deck::Deck& deck, const lbm::Keys& keys,
                                                   const cases::Context& context) {
  return std::make_unique<TwoFluids>(deck, keys, context);
}

}  // namespace kernos::two_fluids
