// A flow run, as the loop sees it.
#include <fmt/format.h>

#include "kernos/cases/fields/grid_fields.hpp"
#include "kernos/cases/kind.hpp"
#include "kernos/cases/lbm/description.hpp"
#include "kernos/cases/lbm/final_outputs.hpp"
#include "kernos/cases/lbm/flow_plan.hpp"
#include "kernos/cases/lbm/motion_checks.hpp"
#include "kernos/cases/lbm/openings.hpp"
#include "kernos/cases/lbm/permeability.hpp"
#include "kernos/cases/lbm/report.hpp"
#include "kernos/cases/lbm/surfaces.hpp"
#include "kernos/cases/lbm/window.hpp"
#include "kernos/cases/permeability/simulation.hpp"
#include "kernos/cases/two_fluids/simulation.hpp"
#include "kernos/lbm/units.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

using cases::Json;

class Flow final : public cases::Simulation {
 public:
  Flow(deck::Deck& deck, const Keys& keys, const cases::Context& context)
      : deck_(deck),
        folder_(context.folder),
        saved_(context.saved),
        problem_(read_problem(deck, keys, context)),
        probes_(settings_, problem_.probes.points),
        window_(deck, problem_, context) {
    if (deck.has("heat")) heat_.emplace(deck, keys, problem_, context);
    if (saved_ == nullptr) return;
    saved_->at("mass_inflow").get_to(mass_inflow_);
    for (const auto& load : saved_->value("loads", Json::array()))
      loads_.push_back({load.at(0), load.at(1)});
    for (const auto& flow : saved_->value("opening_flows", Json::array()))
      opening_flows_.push_back({flow.at(0), flow.at(1)});
  }

  void require_end() const override { problem_.duration.require_end(deck_); }

  cases::Plan plan(double memory_available) override {
    const Grid& grid = settings_.grid;
    // Until the labels tell how much fluid there is, only they are sure to be needed.
    const bool may_be_sparse = !settings_.bodies.empty() && settings_.allows_sparse();
    cases::require_memory(
        deck_, "domain.cells",
        may_be_sparse ? 2 * static_cast<double>(grid.owned.size()) : memory_needed(settings_),
        memory_available);
    const Obstacles& obstacles = obstacles_.emplace(checked_obstacles(deck_, problem_));
    fingerprint_ = checked_fingerprint(deck_, settings_, obstacles, saved_);
    if (problem_.chooses_layout)
      problem_.settings.is_sparse = prefers_sparse(settings_, obstacles.labels);
    const Darcy& darcy = darcy_.emplace(problem_, obstacles.labels);

    cases::Plan plan = plan_flow(deck_, problem_, obstacles);
    plan.memory =
        memory_needed(settings_, &obstacles) + memory_for_surfaces(problem_, obstacles.links);
    plan.description = describe(problem_);
    describe_obstacles(problem_, obstacles, plan);
    if (const auto& blockage = darcy.blockage()) plan.warnings.push_back(*blockage);
    if (problem_.duration.has_end() && problem_.sampling &&
        problem_.sampling->first_step > plan.steps) {
      plan.warnings.push_back(deck_.quote("average.start") +
                              " is after the run's end, so nothing is averaged");
    }
    check_motions(deck_, problem_, obstacles, plan);
    if (heat_) heat_->add_to(plan);
    cases::require_memory(deck_, "domain.cells", plan.memory, memory_available);
    return plan;
  }

  void start(std::int64_t step) override {
    solver_ = make_solver(settings_, obstacles_.value());
    solver_->resume_at(step);
    if (saved_ != nullptr && saved_->contains("opening_state"))
      solver_->set_opening_state(saved_->at("opening_state"));
    surfaces_.emplace(problem_, obstacles_.value(), *solver_,
                      window_.is_restored() ? saved_->value("surfaces", Json()) : Json());
    obstacles_.reset();
    if (heat_) heat_->start(*solver_);
  }

  void advance(std::int64_t steps) override {
    window_.advance(
        *solver_, steps,
        [this](std::int64_t count) { heat_ ? heat_->advance(count) : solver_->advance(count); },
        [this] { surfaces_.value().add_sample(); });
    has_stepped_ = true;
  }

  cases::Report report() override {
    if (heat_) heat_->catch_up();
    Measurement measured = solver_->measure(false);
    // The populations of a checkpoint do not tell what the last step brought in, or to the bodies.
    if (!has_stepped_) measured.mass_inflow = mass_inflow_;
    if (has_stepped_ || saved_ == nullptr || loads_.empty()) loads_ = solver_->loads();
    if (!has_stepped_ && !opening_flows_.empty()) measured.openings = opening_flows_;
    mass_inflow_ = measured.mass_inflow;
    opening_flows_ = measured.openings;
    seen_ = {static_cast<double>(solver_->step()) * dt_, measured, loads_, probes_.read(*solver_),
             solver_->motions()};
    cases::Report report = make_report(problem_, seen_);
    darcy_.value().add_results(*solver_, measured.mean_velocity, report);
    if (heat_) heat_->add_to(report);
    return report;
  }

  std::vector<Sketch> sketches() override {
    if (!heat_) return {solver_->measure(true).sketch};
    heat_->catch_up();
    return {solver_->measure(true).sketch, heat_->sketch()};
  }

  std::vector<FieldAccess> snapshot_fields() override {
    if (heat_) heat_->catch_up();
    std::vector<FieldAccess> list = solver_->fields();
    if (heat_) list.push_back(heat_->temperature());
    if (problem_.wants_vorticity) list.push_back(solver_->vorticity());
    if (problem_.wants_q_criterion) list.push_back(solver_->q_criterion());
    if (settings_.viscosity_law && solver_->knows_stresses()) list.push_back(solver_->viscosity());
    if (const auto marks = mark_openings(settings_)) list.push_back(*marks);
    return list;
  }

  std::optional<io::Surface> surface() override { return surfaces_.value().surface(); }

  std::unique_ptr<cases::Fields> fields() override {
    is_open_to_program_ = true;
    std::unique_ptr<cases::Fields> own = cases::fields_of(*solver_, settings_);
    return heat_ ? heat_->fields(std::move(own)) : std::move(own);
  }

  std::vector<FieldAccess> state_fields() override {
    return state_with(settings_.stores_moments());
  }

  std::vector<FieldAccess> restored_fields() override {
    // Format 1 has the populations, whatever the collision.
    std::vector<FieldAccess> list = state_with(saved_->value("has_moments", false));
    // The solver has made the deck's start again, and knows what the first step must take off it.
    if (saved_->value("is_at_start", false)) return {};
    std::erase_if(list, [&](const FieldAccess& field) {
      return (field.name.starts_with("mean_") || field.name == "reynolds_stress") &&
             !window_.is_restored();
    });
    return list;
  }

  Json save() override {
    Json loads = Json::array();
    for (const Load& load : loads_) loads.push_back({load.force, load.torque});
    Json flows = Json::array();
    for (const OpeningFlow& flow : opening_flows_) flows.push_back({flow.flow_rate, flow.pressure});
    Json saved{{"geometry", fingerprint_},
               {"has_thin_walls", settings_.has_thin_walls},
               {"opening_flows", flows},
               {"opening_state", solver_->opening_state()},
               {"on_surfaces", on_surfaces()},
               {"surfaces", surfaces_.value().save()},
               {"mass_inflow", mass_inflow_},
               {"is_at_start", solver_->step() == 0 && !is_open_to_program_},
               {"has_moments", settings_.stores_moments()},
               {"loads", loads},
               {"window", window_.save()}};
    if (heat_) saved["heat"] = heat_->save();
    return saved;
  }

  void complete(Json& results) const override {
    if (heat_) heat_->catch_up();
    add_probe_results(problem_, seen_.probes, results);
    add_opening_results(problem_, seen_, *solver_, results);
    results["bodies"].update(on_surfaces(), true);
    window_.add_results(results);
    add_balls(problem_, seen_.motions, results);
    if (heat_) heat_->complete(results);
  }

  void conclude(cases::Report& report) override {
    if (solver_->step() == 0) return;
    if (heat_) heat_->conclude(report);
    darcy_.value().add_warnings(*solver_, report);
    window_.add_warnings(report);
    warn_of_side_force(problem_, seen_, report);
    warn_of_leak(problem_, report);
    warn_of_coarse_walls(problem_, report);
  }

  std::string picture() override {
    if (heat_) heat_->catch_up();
    return draw_flow(problem_, *solver_, heat_ ? &*heat_ : nullptr);
  }

  // Those that move are drawn where the deck has put them.
  std::string draw_bodies() const override {
    if (obstacles_ && !obstacles_->moving) return draw_obstacles(problem_, *obstacles_);
    Settings still = settings_;
    for (Body& body : still.bodies) {
      body.shape.moves = false;
      body.motion.reset();
    }
    return draw_obstacles(problem_, Obstacles(still));
  }

  void finish(const io::History* history) override {
    if (folder_)
      write_final_outputs(*folder_, problem_, *solver_, heat_ ? &*heat_ : nullptr, history);
  }

 private:
  std::vector<FieldAccess> state_with(bool moments) {
    std::vector<FieldAccess> list = solver_->state();
    std::erase_if(list, [&](const FieldAccess& field) {
      return field.name == (moments ? "populations" : "moments");
    });
    std::ranges::move(surfaces_.value().state(), std::back_inserter(list));
    if (heat_) std::ranges::move(heat_->state_fields(), std::back_inserter(list));
    return list;
  }

  Json on_surfaces() const {
    if (has_stepped_ || saved_ == nullptr) return surfaces_.value().results(loads_);
    return saved_->value("on_surfaces", Json::object());
  }

  const deck::Deck& deck_;
  std::optional<io::OutputFolder> folder_;
  const Json* saved_;
  Problem problem_;
  const Settings& settings_ = problem_.settings;
  double dt_ = Units(settings_).time;
  Probes probes_;
  Window window_;
  std::optional<Obstacles> obstacles_;
  std::optional<Darcy> darcy_;
  std::uint64_t fingerprint_ = 0;
  std::unique_ptr<Solver> solver_;
  std::optional<Surfaces> surfaces_;
  mutable std::optional<heat::Heat> heat_;  // looking at it may take a step
  bool has_stepped_ = false;
  bool is_open_to_program_ = false;  // which may have written a field
  std::array<double, face_count> mass_inflow_{};
  std::vector<Load> loads_;
  std::vector<OpeningFlow> opening_flows_;
  Observation seen_{};  // at the latest report
};

cases::Builder declare_modes(deck::Schema& schema) {
  return
      [keys = Keys{schema}](deck::Deck& deck,
                            const cases::Context& context) -> std::unique_ptr<cases::Simulation> {
        const bool is_permeability = deck.find(keys.mode) == "permeability";
        if (context.saved != nullptr && context.saved->contains("effective") != is_permeability)
          deck.refuse(keys.mode.path,
                      "differs from that of the checkpoint's run; undo that or start afresh");
        if (is_permeability) return make_permeability(deck, keys, context);
        const bool has_two = deck.has("second_fluid");
        if (context.saved != nullptr && context.saved->contains("base_pressure") != has_two)
          deck.refuse("second_fluid",
                      "differs from that of the checkpoint's run; undo that or start afresh");
        if (has_two) return two_fluids::make_simulation(deck, keys, context);
        return std::make_unique<Flow>(deck, keys, context);
      };
}

}  // namespace

}  // namespace kernos::lbm

kernos::cases::Kind kernos::cases::lbm_kind() {
  return {.name = "kernos-lbm",
          .summary = "Lattice Boltzmann flow in 2D and 3D",
          .has_snapshots = true,
          .has_half_precision = true,
          .declare_keys = lbm::declare_modes,
          .deck_for_data = lbm::deck_for_scan};
}
