// Diffusion in a flow, by Heun's method: the mean of the field and of two Euler steps from it. That
// is of second order, and keeps the bounds that one Euler step keeps.
#include "kernos/diffusion/advection/core_stage.hpp"
#include "kernos/diffusion/solver_variants.hpp"
#include "kernos/diffusion/steps/listed_step.hpp"
#include "kernos/diffusion/steps/stepping_solver.hpp"
#include "kernos/diffusion/time_step.hpp"
#include "kernos/ranks/decomposition.hpp"

namespace kernos::diffusion {
namespace {

Solids solids_in(const Medium& medium) {
  const auto insulates = [](const Material& own) {
    return own.conductivity == Vector3{} && !own.held_value && own.source.is_zero() &&
           own.decay == 0;
  };
  const std::span bodies = std::span(medium.materials).subspan(1);
  if (medium.has_fields() || !medium.has_constant_sources() || medium.materials[0].held_value ||
      !std::ranges::all_of(bodies, insulates))
    return Solids::any;
  return bodies.empty() ? Solids::none : Solids::insulators;
}

// The rim is the one layer of cells on each driven face and towards each other rank.
Zones zones_of_stage(const Settings& settings) {
  const Grid& grid = settings.grid;
  std::array<bool, face_count> sides = grid.sides_with_ghosts();
  for (int face = 0; face < face_count; ++face)
    sides[face] = sides[face] || (grid.is_bounded(face) && settings.is_driven(face));
  Zones zones = zones_of(extents_of(grid.owned), sides, {1, 1, 1});
  for (Box& layer : zones.rim) layer = shifted(layer, grid.owned.low);
  zones.core = shifted(zones.core, grid.owned.low);
  return zones;
}

template <class Real>
struct StageStore {
  bool is_second;
  const Real* start;
  Real* results;
  Real* debts;
  Real* staged_debts;

  KERNOS_INLINE void operator()(int row, int offset, Real value, Real debt) const {
    results[row] = is_second ? (start[offset] + value) / 2 : value;
    if (is_second) {
      debts[row] = (debts[row] + debt) / 2;
    } else {
      staged_debts[row] = debt;
    }
  }
};

template <class Real>
class AdvectionSolver final : public SteppingSolver<Real>, CarriedSolver {
 public:
  explicit AdvectionSolver(const Settings& settings)
      : SteppingSolver<Real>(settings),
        stage_(allocate<Real>("kernos::diffusion::stage", std::ssize(this->now_))),
        staged_debts_(allocate<Real>("kernos::diffusion::debts", std::ssize(this->debts_))),
        results_(allocate<Real>("kernos::diffusion::stage", std::ssize(this->debts_))),
        zones_(zones_of_stage(settings)),
        solids_(solids_in(settings.medium)),
        fastest_(this->flow_.flow().fastest) {
    if (solids_ != Solids::none) body_bits_ = find_body_bits(this->model_.view(), zones_.core);
    if (!settings.has_laws()) diffusive_rate_ = 1 / diffusive_limits(settings).monotone;
  }

  CarriedSolver* carried() override { return this->flow_.live() ? this : nullptr; }

  // A flow also forgets, once it has crossed the domain.
  double rounding_error(bool when_steady) const override {
    const double crossing = 4 * static_cast<double>(std::ranges::max(this->settings_.grid.cells)) /
                            (fastest_ * this->settings_.dt);
    return this->rounding_error_in(this->flow_.upwind_of(this->now_.data()),
                                   std::min(static_cast<double>(this->step_), crossing),
                                   when_steady && !std::isfinite(crossing), stride_);
  }

 private:
  // What a look ahead must put back.
  struct Kept {
    Array<Real> field, debts;
    std::int64_t step;
    double datum, owed;
    bool is_new;
  };

  std::array<DeviceField, 3> velocity() const override {
    return this->flow_.live().value().velocity();
  }

  void take_velocity() override {
    fastest_ = this->flow_.live().value().take_velocity();
    if (this->settings_.medium.has_eddies)
      this->model_.follow_conductivities(this->time_at(this->step_), this->now_);
  }

  DeviceField field_on_device() const override {
    return {this->now_.data(), sizeof(Real) == 4, this->model_.layout(), this->datum()};
  }

  void keep_state() override {
    reserve(kept_.field, "kernos::diffusion::kept_value", std::ssize(this->now_));
    reserve(kept_.debts, "kernos::diffusion::kept_debts", std::ssize(this->debts_));
    copy_field(this->now_, kept_.field);
    copy_field(this->debts_, kept_.debts);
    kept_ = {kept_.field, kept_.debts, this->step_, this->datum(), this->owed_, this->is_new_};
  }

  void return_to_kept() override {
    this->set_datum(kept_.datum);
    copy_field(kept_.field, this->now_);
    copy_field(kept_.debts, this->debts_);
    this->owed_ = kept_.owed;
    this->is_new_ = kept_.is_new;
    this->resume_at(kept_.step);
  }

  // The flow may be faster in some cell than the step was chosen for.
  int take_linear_steps(std::int64_t most) override {
    const int count = this->flow_.live() ? static_cast<int>(most) : 1;
    const double needed = count * this->settings_.dt * (diffusive_rate_ + fastest_);
    const int parts = std::max(static_cast<int>(std::ceil(needed * (1 - 1e-9))), 1);
    const double dt = count * this->settings_.dt / parts;
    for (int left = parts - 1; left >= 0; --left)
      step_by(dt, this->time_at(this->step_ + count) - left * dt);
    if (this->flow_.live()) stride_ = static_cast<double>(count) / parts;
    return count;
  }

  void step_by(double dt, double end) override {
    const StepRule<Real> rule(this->model_.view(), dt, true);
    for (const bool is_second : {false, true}) {
      const Array<Real>& target = is_second ? this->now_ : stage_;
      take_stage({this->flow_.upwind_of((is_second ? stage_ : this->now_).data()), rule,
                  this->now_.data(), target.data(), static_cast<Real>(is_second)});
      this->model_.set_time(end, target);
      const auto& live = this->flow_.live();
      if (is_second || !live) continue;
      // The second stage takes half of the start.
      const Leak leak = live->leak_between(this->now_.data(), stage_.data());
      this->owed_ = live->restore(leak, 2 * (dt * leak.rate + this->owed_), this->now_.data()) / 2;
    }
  }

  void take_stage(const Stage<Real>& stage) const {
    static const std::string label = "kernos::diffusion::advect_rim";
    const auto step_rest = [&] {
      if (solids_ == Solids::none) return step_core<Solids::none>(stage);
      solids_ == Solids::any ? step_core<Solids::any>(stage) : step_core<Solids::insulators>(stage);
    };
    // The second stage overwrites the start, so the listed cells go first and keep their results
    // aside.
    const bool is_second = stage.weight != 0;
    step_listed(stage.rule, stage.upwind.field, (is_second ? staged_debts_ : this->debts_).data(),
                this->bounds_, stage.upwind,
                StageStore<Real>{is_second, stage.start, results_.data(), this->debts_.data(),
                                 staged_debts_.data()});
    for (const Box& layer : zones_.rim)
      for_each_site(label, this->model_.layout(), layer, ~0U, stage);
    if (!this->settings_.medium.network)
      return this->model_.halo().fill_ghosts(stage.target, step_rest);
    step_rest();
    copy_to_nodes(stage.rule.model.nodes, results_.data(), stage.target);
    this->model_.halo().fill_ghosts(stage.target);
  }

  template <Solids Kind>
  void step_core(const Stage<Real>& stage) const {
    static const std::string label = "kernos::diffusion::advect";
    const Layout& layout = this->model_.layout();
    const Formula& source = this->settings_.medium.materials[0].source;
    const CoreStage<Real, Kind> kernel{
        stage, body_bits_.data(), static_cast<Real>(Kind == Solids::any ? 0 : source({}, 0)),
        layout.local(zones_.core.low), layout.local(zones_.core.high)};
    sweep_part(label, kernel.part(), kernel, kernel.tile, 32);
  }

  Array<Real> stage_;
  Array<Real> staged_debts_, results_;  // by row
  Zones zones_;
  Solids solids_;
  Array<BodyBits> body_bits_;
  double fastest_;  // the largest sum of a cell's rates
  double diffusive_rate_ = 0;
  double stride_ = 1;  // the latest part's length, in steps
  Kept kept_{};
};

}  // namespace

std::unique_ptr<Solver> make_advection_solver(const Settings& settings) {
  return make_in<Solver, AdvectionSolver>(working_precision(settings), settings);
}

}  // namespace kernos::diffusion
