// The solver that stores populations, for one lattice and precision: it owns the arrays and orders
// the kernels.
#pragma once

#include "kernos/lbm/boundaries/thin_walls.hpp"
#include "kernos/lbm/flow_solver.hpp"
#include "kernos/lbm/openings/openings.hpp"
#include "kernos/lbm/solver_variants.hpp"
#include "kernos/lbm/steps/stepper_choice.hpp"
#include "kernos/lbm/storage/routes.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
class LatticeSolver final : public FlowSolver<FlowView<Lattice, Real>> {
 public:
  LatticeSolver(const Settings& settings, const Obstacles& obstacles)
      : FlowSolver<FlowView<Lattice, Real>>(settings, obstacles),
        acceleration_(settings.acceleration),
        pushes_(settings.accelerations()),
        viscosity_(settings.viscosity),
        gives_fields_(settings.varies_by_cell),
        // All ranks must take their steps in the same way.
        steps_singly_(settings.force_varies_in_time() || !settings.openings.empty() ||
                      settings.has_moving_bodies() ||
                      ranks::any(!obstacles.links.through_thin_walls().empty())),
        value_bytes_(static_cast<int>(bytes_of(settings.precision))),
        layout_(settings.grid, value_bytes_),
        tables_(this->bodies().sparse_tables(settings, this->labels())),
        stride_(settings.is_sparse ? tables_.stride : array_stride(layout_.size, value_bytes_)),
        arrays_(allocate<Real>("kernos::lbm::populations", Lattice::size * stride_ * value_bytes_ /
                                                               std::int64_t{sizeof(Real)})),
        sent_behind_(allocate<Real>("kernos::lbm::sent_behind", std::ssize(tables_.fractions))),
        first_trip_(obstacles.links.thin_start[0]),
        thin_count_(std::ssize(obstacles.links.through_thin_walls())),
        trips_(allocate_zeros<std::array<Real, 2>>("kernos::lbm::trips",
                                                   std::ssize(obstacles.links.list) - first_trip_)),
        openings_(settings, obstacles.links, this->bodies().links()),
        fluid_values_(uniform_fields(settings)),
        fluid_fields_(settings, this->units(), data_of(fluid_values_), stride_),
        bounce_back_(this->bodies().bounce_back(flow())),
        stepper_(
            StepperChoice<Lattice, Real>{settings, obstacles.links, flow(), bounce_back_, tables_}
                .make()),
        halo_(settings.is_sparse ? tables_.routes(settings) : population_routes(settings),
              value_bytes_) {
    for (int axis = 0; axis < 3 && settings.acceleration_formula; ++axis) {
      if (pushes_[axis].varies_in_space()) pushes_on_device_[axis] = DeviceFormula(pushes_[axis]);
      push_along(axis, 0);
    }
    end_steps();
    this->start(settings, tables_);
  }

  void set_buoyancy(const Buoyancy& buoyancy) override {
    buoyancy_ = buoyancy;
    for (int axis = 0; axis < 3; ++axis) {
      if (buoyancy.per_unit[axis] != 0)
        push_along(axis, static_cast<double>(this->step()) * this->units().time);
    }
  }

  std::vector<double> opening_state() const override { return openings_.held(); }
  void set_opening_state(const std::vector<double>& state) override {
    openings_.set_held(state);
    end_steps();
  }

 private:
  std::int64_t take_steps(std::int64_t most) override {
    if (stepper_.many && !steps_singly_ && this->absorbers().empty() &&
        !this->faces().varies_in_time()) {
      const auto count = static_cast<int>(std::min<std::int64_t>(most, 10'000));
      stepper_.many(next_phase_, count, std::bind_front(&LatticeSolver::share, this));
      if (count % 2 == 1) next_phase_ = after(next_phase_);
      return count;
    }
    if (stepper_.pair.even && most >= 2 && next_phase_ == Phase::even) {
      take_step(this->step(), stepper_.pair.even);
      this->prepare_faces(this->step() + 1);
      this->move_bodies(this->step() + 1);
      take_step(this->step() + 1, stepper_.pair.odd);
      return 2;
    }
    take_step(this->step(), [this] { stepper_.core(next_phase_); });
    return 1;
  }

  // Both phases do the same arithmetic, so any step can be resumed in the even phase.
  void forget_last_step() override {
    next_phase_ = Phase::even;
    fill(trips_, {});
  }

  void end_steps() override {
    if (openings_.moves_base()) this->set_base_pressure(openings_.base_pressure());
  }

  void prepare_fluid(double time) override {
    for (int axis = 0; axis < 3; ++axis) {
      if (pushes_[axis].varies_in_time()) push_along(axis, time);
    }
  }

  void push_along(int axis, double time) {
    const DeviceFormula& formula = pushes_on_device_[axis];
    const double uniform = formula.is_empty() ? pushes_[axis]({}, time) : 0;
    if (buoyancy_ && buoyancy_->per_unit[axis] != 0)
      return set_acceleration(flow(), this->grid(), axis, formula, uniform, time, *buoyancy_);
    if (!formula.is_empty()) return set_acceleration(flow(), this->grid(), axis, formula, time);
    fill(Array<Real>(fluid_values_.data() + axis * stride_, stride_), static_cast<Real>(uniform));
  }

  std::vector<OpeningFlow> measure_openings() const override { return openings_.measure(flow()); }

  void fill_ghosts() override { halo_.move(arrays_.data(), value_bytes_, Towards::ghosts); }

  std::vector<FieldAccess> stored_fields() override {
    std::vector<FieldAccess> list{
        {"populations", element_of<Real>(), Lattice::size,
         [this](const Box& box, void* target) { read_populations(flow(), box, target); },
         [this](const Box& box, const void* from) { write_populations(flow(), box, from); },
         [this] { fill_ghosts(); }}};
    if (!gives_fields_) return list;
    list.push_back(fluid_field("acceleration", flow(), 0, 3, acceleration_));
    list.push_back(fluid_field("viscosity", flow(), FluidFields<Real>::viscosity, 1, {viscosity_}));
    return list;
  }

  // A slot between two ranks belongs to each in turn, so it travels to and fro.
  void share(Phase phase, const std::function<void()>& meanwhile) {
    halo_.move(arrays_.data(), value_bytes_,
               phase == Phase::even ? Towards::ghosts : Towards::owners, meanwhile);
    this->faces().share_incoming(phase);
  }

  void take_step(std::int64_t step, const std::function<void()>& step_core) {
    const double half_way = (static_cast<double>(step) + 0.5) * this->units().time;
    if (openings_.is_used()) openings_.prepare(flow(), half_way);
    stepper_.rim(next_phase_);
    share(next_phase_, step_core);
    const Phase finished = std::exchange(next_phase_, after(next_phase_));
    const Link* const links = this->bodies().links();
    if (openings_.is_used()) openings_.answer(flow(), half_way);
    if (thin_count_ > 0)
      bounce_off_thin_walls(flow(), links, this->bodies().wall_momentum(), thin_count_);
    bounce_back_.run(finished);
    if (trips_.size() > 0) end_trips(flow(), links, std::ssize(trips_));
    for (const auto& absorber : this->absorbers()) absorber.damp(flow());
  }

  Array<Real> uniform_fields(const Settings& settings) const {
    if (!settings.has_fluid_fields()) return {};
    using Fields = FluidFields<Real>;
    Array<Real> values = allocate<Real>("kernos::lbm::fluid_fields", Fields::count * stride_);
    for (int field = 0; field < Fields::count; ++field) {
      fill(Array<Real>(values.data() + field * stride_, stride_),
           static_cast<Real>(field == Fields::viscosity ? viscosity_ : acceleration_[field]));
    }
    return values;
  }

  FlowView<Lattice, Real> flow() const override {
    const Slots<Lattice, Real> slots(arrays_.data(), stride_, value_bytes_ == sizeof(Half));
    const SparsePopulations<Lattice, Real> sparse{slots,
                                                  {data_of(tables_.words)},
                                                  tables_.odd_slots.data(),
                                                  tables_.count,
                                                  stride_,
                                                  data_of(tables_.cell_links),
                                                  tables_.fractions.data(),
                                                  data_of(tables_.wall_momentum),
                                                  sent_behind_.data()};
    return {{},
            {layout_, slots},
            sparse,
            this->fluid(),
            fluid_fields_,
            this->faces().rules(),
            this->units(),
            next_phase_,
            this->labels(),
            trips_.data(),
            first_trip_};
  }

  Vector3 acceleration_;  // of the settings
  VectorFormula pushes_;  // the same, or its formulas
  double viscosity_;
  bool gives_fields_, steps_singly_;
  int value_bytes_;
  Layout layout_;
  Phase next_phase_ = Phase::even;
  SparseTables tables_;
  std::int64_t stride_;
  Array<Real> arrays_;
  Array<Real> sent_behind_;
  std::int64_t first_trip_, thin_count_;
  Array<std::array<Real, 2>> trips_;
  Openings<Lattice, Real> openings_;
  std::array<DeviceFormula, 3> pushes_on_device_;  // those that vary in space
  std::optional<Buoyancy> buoyancy_;
  Array<Real> fluid_values_;
  FluidFields<Real> fluid_fields_;
  BounceBack<Lattice, Real> bounce_back_;
  Stepper stepper_;
  Exchange halo_;
};

template <class Lattice, class Real>
std::unique_ptr<Solver> make_variant(const Settings& settings, const Obstacles& obstacles) {
  return std::make_unique<LatticeSolver<Lattice, Real>>(settings, obstacles);
}

}  // namespace kernos::lbm
