// The solver for one lattice and precision: it owns the arrays and orders the kernels.
#pragma once

#include "kernos/lbm/boundaries/absorber.hpp"
#include "kernos/lbm/boundaries/bodies.hpp"
#include "kernos/lbm/boundaries/faces.hpp"
#include "kernos/lbm/readout/fields.hpp"
#include "kernos/lbm/readout/measure.hpp"
#include "kernos/lbm/readout/regions.hpp"
#include "kernos/lbm/readout/wall_pressure.hpp"
#include "kernos/lbm/solver_variants.hpp"
#include "kernos/lbm/staggered_momentum.hpp"
#include "kernos/lbm/steps/stepper_choice.hpp"
#include "kernos/lbm/storage/routes.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
class LatticeSolver final : public Solver {
 public:
  LatticeSolver(const Settings& settings, const Obstacles& obstacles)
      : grid_(settings.grid),
        units_(settings),
        acceleration_(settings.acceleration),
        viscosity_(settings.viscosity),
        removes_staggered_(settings.removes_staggered_momentum),
        value_bytes_(static_cast<int>(bytes_of(settings.precision))),
        layout_(grid_, value_bytes_),
        labels_(to_device("kernos::lbm::labels", obstacles.labels.values())),
        bodies_(settings, obstacles.links),
        tables_(bodies_.sparse_tables(settings, labels())),
        stride_(settings.is_sparse ? tables_.stride : array_stride(layout_.size, value_bytes_)),
        arrays_(allocate<Real>("kernos::lbm::populations", Lattice::size * stride_ * value_bytes_ /
                                                               std::int64_t{sizeof(Real)})),
        sent_behind_(allocate<Real>("kernos::lbm::sent_behind", std::ssize(tables_.fractions))),
        fluid_(settings, units_),
        fluid_values_(uniform_fields(settings)),
        fluid_fields_(settings, units_, data_of(fluid_values_), stride_),
        faces_(settings, units_, labels()),
        bounce_back_(bodies_.bounce_back(flow())),
        stepper_(StepperChoice<Lattice, Real>{settings, flow(), bounce_back_, tables_}.make()),
        halo_(settings.is_sparse ? tables_.routes(settings) : population_routes(settings),
              value_bytes_) {
    start_from_equilibrium(flow(), settings);
    if (removes_staggered_ && may_start_staggered(settings))
      find_staggered([&] { start_from_equilibrium(flow(), settings); });
    for (int face = 0; face < face_count; ++face) {
      if (settings.faces[face].kind == FaceKind::wall) walls_ |= bit_of(face);
      if (settings.faces[face].absorbing_cells > 0) absorbers_.emplace_back(settings, face, flow());
    }
    if (settings.averages_fields) {
      mean_velocity_ = Array<double>("kernos::lbm::mean_velocity", 3 * grid_.owned.size());
      mean_pressure_ = Array<double>("kernos::lbm::mean_pressure", grid_.owned.size());
    }
  }

  void advance(std::int64_t steps) override {
    // Only now, so that a field reads back as it was given.
    if (staggered_ && steps > 0) {
      std::exchange(staggered_, std::nullopt)->remove(flow(), grid_.owned);
      state().front().share();
    }
    const bool needs_host = !absorbers_.empty() || faces_.varies_in_time();
    for (const std::int64_t end = step_ + steps; step_ < end;) {
      const bool takes_many = stepper_.many && !needs_host;
      const auto count =
          static_cast<int>(takes_many ? std::min<std::int64_t>(end - step_, 10'000) : 1);
      takes_many ? stepper_.many(next_phase_, count, std::bind_front(&LatticeSolver::share, this))
                 : stream();
      if (count % 2 == 1) next_phase_ = after(next_phase_);
      for (const auto& absorber : absorbers_) absorber.damp(flow());
      set_step(step_ + count);
    }
  }

  std::int64_t step() const override { return step_; }

  Measurement measure(bool with_sketch) const override {
    Measurement result = measure_volume(flow(), grid_, with_sketch);
    for (int face = 0; face < face_count; ++face) {
      if ((faces_.open() & bit_of(face)) == 0) continue;
      result.mass_inflow[face] = measure_inflow(flow(), grid_, face);
    }
    return result;
  }

  FlowMeans means_in(const Box& box) const override { return measure_means(flow(), grid_, box); }

  FlowPattern pattern_about(const Vector3& direction) const override {
    return measure_pattern(flow(), grid_, walls_, direction);
  }

  std::vector<Load> loads() const override {
    std::vector<Load> result = bodies_.loads(flow());
    for (Load& load : result) {
      load = {times(load.force, units_.force), times(load.torque, units_.force * units_.length)};
    }
    return result;
  }

  void add_to_averages(std::int64_t count) override {
    update_averages(flow(), grid_.owned, 1 / static_cast<double>(count), mean_velocity_,
                    mean_pressure_);
  }

  std::vector<CellState> sample(const std::vector<Index3>& cells) override {
    return sampler_.read(cells, grid_.owned, flow());
  }

  std::vector<FieldAccess> fields() const override {
    const auto reader = [this](auto read) {
      return [this, read](const Box& box, void* target) { read(flow(), box, target); };
    };
    const auto read_now =
        [this, ghosts = GhostPressures(grid_, labels(), PressureNow<Lattice, Real>{flow()})](
            const Box& box, void* target) {
          read_continued<Real>(grid_, labels(), ghosts, PressureNow<Lattice, Real>{flow()}, box,
                               target);
        };
    std::vector<FieldAccess> list = with_averages(
        {{"velocity", element_of<Real>(), 3, reader(read_velocity<Lattice, Real>), {}},
         {"pressure", element_of<Real>(), 1, read_now, {}},
         {"label", Element::uint8, 1, reader(read_labels<Lattice, Real>), {}}});
    if (mean_pressure_.size() == 0) return list;
    const StoredPressure mean{mean_pressure_.data(), grid_.owned};
    list.back().read = [this, mean, ghosts = GhostPressures(grid_, labels(), mean)](const Box& box,
                                                                                    void* target) {
      read_continued<double>(grid_, labels(), ghosts, mean, box, target);
    };
    return list;
  }

  FieldAccess vorticity() const override {
    const auto read = [this, beyond = fetch_ghost_states(flow(), grid_)](const Box& box, void* to) {
      read_vorticity(flow(), grid_, beyond, box, to);
    };
    return {"vorticity", element_of<Real>(), 3, read, {}};
  }

  void set_flow(const double* values) override {
    const auto write = [&] {
      visit_slabs(grid_.owned, 1 << 22, [&](const Box& slab) {
        write_flow(flow(), slab, values + 4 * grid_.owned.offset_of(slab.low));
      });
      state().front().share();
    };
    resume_at(step_);
    write();
    if (removes_staggered_) find_staggered(write);
  }

  std::vector<FieldAccess> state() override {
    std::vector<FieldAccess> result{
        {"populations", element_of<Real>(), Lattice::size,
         [this](const Box& box, void* target) { read_populations(flow(), box, target); },
         [this](const Box& box, const void* from) {
           staggered_.reset();
           write_populations(flow(), box, from);
         },
         [this] { halo_.move(arrays_.data(), value_bytes_, Towards::ghosts); }}};
    for (const auto& absorber : absorbers_) result.push_back(absorber.state());
    if (fluid_fields_.is_used()) {
      result.push_back(fluid_field("acceleration", flow(), 0, 3, acceleration_));
      result.push_back(
          fluid_field("viscosity", flow(), FluidFields<Real>::viscosity, 1, {viscosity_}));
    }
    return with_averages(result);
  }

  // Both phases do the same arithmetic, so any step can be resumed in the even phase.
  void resume_at(std::int64_t step) override {
    next_phase_ = Phase::even;
    faces_.drop_incoming();
    set_step(step);
  }

 private:
  // A slot between two ranks belongs to each in turn, so it travels to and fro.
  void share(Phase phase, const std::function<void()>& meanwhile) {
    halo_.move(arrays_.data(), value_bytes_,
               phase == Phase::even ? Towards::ghosts : Towards::owners, meanwhile);
    faces_.share_incoming(phase);
  }

  // Takes a trial step, and has `start_again` undo it.
  void find_staggered(const std::function<void()>& start_again) {
    const std::vector<std::uint8_t> on_host = to_host(labels_);
    StaggeredMomentum& found = staggered_.emplace(
        grid_,
        geometry::LabelView{grid_.with_ghosts(), on_host.empty() ? nullptr : on_host.data()});
    found.add(flow(), grid_.owned, 1);
    stream();
    next_phase_ = after(next_phase_);
    found.add(flow(), grid_.owned, -1);
    const double speed = measure_volume(flow(), grid_, false).top_speed / units_.velocity;
    if (!found.find_amplitudes(static_cast<double>(std::numeric_limits<Real>::epsilon()) * speed))
      staggered_.reset();
    resume_at(step_);
    start_again();
  }

  void stream() {
    stepper_.rim(next_phase_);
    share(next_phase_, [this] { stepper_.core(next_phase_); });
    bounce_back_.run(next_phase_);
  }

  Array<Real> uniform_fields(const Settings& settings) const {
    if (!settings.varies_by_cell) return {};
    using Fields = FluidFields<Real>;
    Array<Real> values = allocate<Real>("kernos::lbm::fluid_fields", Fields::count * stride_);
    for (int field = 0; field < Fields::count; ++field) {
      fill(Array<Real>(values.data() + field * stride_, stride_),
           static_cast<Real>(field == Fields::viscosity ? viscosity_ : acceleration_[field]));
    }
    return values;
  }

  std::vector<FieldAccess> with_averages(std::vector<FieldAccess> list) const {
    if (mean_pressure_.size() == 0) return list;
    list.push_back(stored_field("mean_velocity", mean_velocity_, grid_.owned, 3));
    list.push_back(stored_field("mean_pressure", mean_pressure_, grid_.owned, 1));
    return list;
  }

  geometry::LabelView labels() const { return {grid_.with_ghosts(), data_of(labels_)}; }

  FlowView<Lattice, Real> flow() const {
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
    return {{layout_, slots}, sparse, fluid_,      fluid_fields_,
            faces_.rules(),   units_, next_phase_, labels()};
  }

  void set_step(std::int64_t step) {
    step_ = step;
    faces_.prepare_step(static_cast<double>(step) * units_.time);
  }

  Grid grid_;
  Units units_;
  Vector3 acceleration_;  // of the settings
  double viscosity_;
  bool removes_staggered_;
  unsigned walls_ = 0;  // the faces, as bits
  int value_bytes_;
  Layout layout_;
  Phase next_phase_ = Phase::even;
  Array<std::uint8_t> labels_;
  Bodies<Lattice, Real> bodies_;
  SparseTables tables_;
  std::int64_t stride_;
  Array<Real> arrays_;
  Array<Real> sent_behind_;
  Fluid<Lattice, Real> fluid_;
  Array<Real> fluid_values_;
  FluidFields<Real> fluid_fields_;
  Faces<Lattice, Real> faces_;
  BounceBack<Lattice, Real> bounce_back_;
  Stepper stepper_;
  Exchange halo_;
  std::vector<Absorber<Lattice, Real>> absorbers_;
  Array<double> mean_velocity_;
  Array<double> mean_pressure_;
  CellSampler<CellState> sampler_;
  std::optional<StaggeredMomentum> staggered_;  // that the next step must first remove
  std::int64_t step_ = 0;
};

template <class Lattice, class Real>
std::unique_ptr<Solver> make_variant(const Settings& settings, const Obstacles& obstacles) {
  return std::make_unique<LatticeSolver<Lattice, Real>>(settings, obstacles);
}

}  // namespace kernos::lbm
