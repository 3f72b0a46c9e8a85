// What a solver does through a view of its flow, however that is stored: it starts, measures,
// averages and gives fields.
#pragma once

#include "kernos/lbm/boundaries/absorber.hpp"
#include "kernos/lbm/boundaries/bodies.hpp"
#include "kernos/lbm/boundaries/faces.hpp"
#include "kernos/lbm/moving/moving_bodies.hpp"
#include "kernos/lbm/readout/averages.hpp"
#include "kernos/lbm/readout/fields.hpp"
#include "kernos/lbm/readout/gradients.hpp"
#include "kernos/lbm/readout/measure.hpp"
#include "kernos/lbm/readout/regions.hpp"
#include "kernos/lbm/readout/wall_pressure.hpp"
#include "kernos/lbm/staggered_momentum.hpp"

namespace kernos::lbm {

template <class Flow>
class FlowSolver : public Solver {
 public:
  using Lattice = typename Flow::Lattice;
  using Real = typename Flow::Real;

  void advance(std::int64_t steps) final {
    // Only now, so that a field reads back as it was given.
    if (staggered_ && steps > 0) {
      std::exchange(staggered_, std::nullopt)->remove(flow(), grid_.owned);
      fill_ghosts();
    }
    for (end_ = step_ + steps; step_ < end_;) {
      move_bodies(step_);
      set_step(step_ + take_steps(end_ - step_));
    }
    end_steps();
  }

  std::int64_t step() const final { return step_; }
  double base_pressure() const final { return units_.base_pressure; }

  Measurement measure(bool with_sketch) const final {
    Measurement result = measure_volume(flow(), grid_, with_sketch);
    for (int face = 0; face < face_count; ++face) {
      if ((faces_.open() & bit_of(face)) == 0) continue;
      result.mass_inflow[face] = measure_inflow(flow(), grid_, face);
    }
    result.openings = measure_openings();
    return result;
  }

  FlowMeans means_in(const Box& box) const final { return measure_means(flow(), grid_, box); }

  FlowPattern pattern_about(const Vector3& direction) const final {
    return measure_pattern(flow(), grid_, walls_, direction);
  }

  std::vector<Load> loads() const final {
    std::vector<Load> result = bodies_.loads(flow());
    for (Load& load : result) {
      load = {times(load.force, units_.force), times(load.torque, units_.force * units_.length)};
    }
    for (const BodyMotion& motion : motions()) {
      Load& load = result[motion.body];
      load = {plus(load.force, motion.force), plus(load.torque, motion.torque)};
    }
    return result;
  }

  std::vector<BodyMotion> motions() const final {
    return moving_ ? moving_->motions(step_) : std::vector<BodyMotion>();
  }

  std::vector<Vector3> part_forces(int body) const final {
    std::vector<Vector3> forces = bodies_.part_forces(body, flow());
    for (Vector3& force : forces) force = times(force, units_.force);
    return forces;
  }

  void read_stresses(const Index3* cells, std::int64_t count, CellStress* to) const final {
    list_stresses(flow(), relaxation_, grid_.owned, cells, count, to);
  }

  void add_to_averages(std::int64_t count) final {
    averages_.value().add(flow(), 1 / static_cast<double>(count));
  }

  std::vector<CellState> sample(const std::vector<Index3>& cells) final {
    return sampler_.read(cells, grid_.owned, flow());
  }

  std::vector<FieldAccess> fields() const final {
    const auto reader = [this](auto read) {
      return [this, read](const Box& box, void* target) { read(flow(), box, target); };
    };
    const auto read_now = [this,
                           ghosts = GhostPressures(grid_, labels(), PressureNow<Flow>{flow()})](
                              const Box& box, void* target) {
      read_continued<Real>(grid_, labels(), ghosts, PressureNow<Flow>{flow()}, box, target);
    };
    std::vector<FieldAccess> list =
        with_averages({{"velocity", element_of<Real>(), 3, reader(read_velocity<Flow>), {}},
                       {"pressure", element_of<Real>(), 1, read_now, {}},
                       {"label", Element::uint8, 1, reader(read_labels<Flow>), {}}});
    if (moving_) list[2] = moving_->with_labels(list[2], step_);
    if (!averages_) return list;
    const MeanValues mean = averages_->means();
    std::ranges::find(list, "mean_pressure", &FieldAccess::name)->read =
        [this, mean, ghosts = GhostPressures(grid_, labels(), mean)](const Box& box, void* target) {
          read_continued<double>(grid_, labels(), ghosts, mean, box, target);
        };
    return list;
  }

  FieldAccess vorticity() const final { return rotation_field("vorticity", 3); }
  FieldAccess q_criterion() const final { return rotation_field("q_criterion", 1); }

  FieldAccess viscosity() const final {
    const auto read = [this](const Box& box, void* to) {
      read_viscosity(flow(), relaxation_, box, to);
    };
    return {"viscosity", element_of<Real>(), 1, read, {}};
  }

  void copy_velocity(const std::array<DeviceField, 3>& to) const final {
    hand_over_velocity(flow(), grid_.owned, to);
  }

  void set_flow(const double* values) final {
    const auto write = [&] {
      visit_slabs(grid_.owned, 1 << 22, [&](const Box& slab) {
        write_flow(flow(), slab, values + 4 * grid_.owned.offset_of(slab.low));
      });
      fill_ghosts();
    };
    resume_at(step_);
    write();
    if (removes_staggered_) find_staggered(write);
  }

  std::vector<FieldAccess> state() final {
    std::vector<FieldAccess> list = stored_fields();
    for (FieldAccess& field : list) {
      if (!field.share) continue;
      // A flow that is given whole goes on as it is.
      field.write = [this, write = field.write](const Box& box, const void* source) {
        staggered_.reset();
        write(box, source);
      };
    }
    for (const auto& absorber : absorbers_) list.push_back(absorber.state());
    if (moving_) std::ranges::move(moving_->state(), std::back_inserter(list));
    return with_averages(list);
  }

  void resume_at(std::int64_t step) final {
    forget_last_step();
    faces_.drop_incoming();
    set_step(step);
  }

 protected:
  FlowSolver(const Settings& settings, const Obstacles& obstacles)
      : grid_(settings.grid),
        units_(settings),
        removes_staggered_(settings.removes_staggered_momentum),
        labels_(to_device("kernos::lbm::labels", obstacles.labels.values())),
        bodies_(settings, obstacles.links),
        faces_(settings, units_, labels(), obstacles.links.through_thin_walls()),
        rate_table_(to_device("kernos::lbm::rate_table", make_rate_table<Real>(settings))),
        fluid_(settings, units_, data_of(rate_table_)),
        relaxation_(settings) {
    if (obstacles.moving) moving_ = make_moving_bodies(settings, obstacles.moving);
  }

  virtual Flow flow() const = 0;
  // Takes one step or more, and returns how many. The faces and the moving bodies are
  // prepared for the first.
  virtual std::int64_t take_steps(std::int64_t most) = 0;
  virtual void forget_last_step() = 0;
  virtual void fill_ghosts() = 0;
  // After owned cells have gained some, if other ranks hold copies that the next step reads.
  virtual void share_momentum() {}
  virtual void end_steps() {}
  virtual void prepare_fluid(double /*time*/) {}
  virtual std::vector<OpeningFlow> measure_openings() const { return {}; }
  // Those that hold the flow itself have a `share`.
  virtual std::vector<FieldAccess> stored_fields() = 0;

  // Ends a constructor. The tables are those of the sparse layout, if it is used.
  void start(const Settings& settings, const SparseTables& tables = {}) {
    const auto begin = [&] {
      start_from_equilibrium(flow(), settings);
      if (!settings.initial_flow) return;
      std::vector<double> values;
      ranks::together([&] {
        visit_slabs(grid_.owned, 1 << 22, [&](const Box& slab) {
          values.resize(4 * slab.size());
          settings.initial_flow(slab, values.data());
          write_flow(flow(), slab, values.data());
        });
      });
      fill_ghosts();
    };
    begin();
    if (removes_staggered_ && may_start_staggered(settings)) find_staggered(begin);
    for (int face = 0; face < face_count; ++face) {
      if (settings.faces[face].kind == FaceKind::wall) walls_ |= bit_of(face);
      if (settings.faces[face].absorbing_cells > 0) absorbers_.emplace_back(settings, face, flow());
    }
    if (settings.averages_fields)
      averages_.emplace(settings, FluidIndex{data_of(tables.words)}, tables.count);
  }

  void prepare_faces(std::int64_t step) {
    faces_.prepare_step(static_cast<double>(step) * units_.time);
  }

  // Loads can only be asked for once advance() has returned.
  void move_bodies(std::int64_t step) {
    if (!moving_) return;
    moving_->act_on(flow(), step, end_ - step <= 2);
    share_momentum();
  }

  void set_base_pressure(double pressure) { units_.base_pressure = pressure; }

  const Grid& grid() const { return grid_; }
  const Units& units() const { return units_; }
  const Fluid<Lattice, Real>& fluid() const { return fluid_; }
  geometry::LabelView labels() const { return {grid_.with_ghosts(), data_of(labels_)}; }
  const Bodies<Lattice, Real>& bodies() const { return bodies_; }
  const Faces<Lattice, Real>& faces() const { return faces_; }
  const std::vector<Absorber<Lattice, Real>>& absorbers() const { return absorbers_; }

 private:
  // Takes a trial step, and has `start_again` undo it. The absorbers' means must not follow that.
  void find_staggered(const std::function<void()>& start_again) {
    const std::vector<std::uint8_t> on_host = to_host(labels_);
    StaggeredMomentum& found = staggered_.emplace(
        grid_,
        geometry::LabelView{grid_.with_ghosts(), on_host.empty() ? nullptr : on_host.data()});
    found.add(flow(), grid_.owned, 1);
    auto idle = std::exchange(absorbers_, {});
    const std::vector<double> held = opening_state();
    take_steps(1);
    set_opening_state(held);
    absorbers_ = std::move(idle);
    found.add(flow(), grid_.owned, -1);
    const double speed = measure_volume(flow(), grid_, false).top_speed / units_.velocity;
    if (!found.find_amplitudes(static_cast<double>(std::numeric_limits<Real>::epsilon()) * speed))
      staggered_.reset();
    resume_at(step_);
    start_again();
  }

  std::vector<FieldAccess> with_averages(std::vector<FieldAccess> list) const {
    if (averages_) std::ranges::move(averages_->fields(), std::back_inserter(list));
    return list;
  }

  FieldAccess rotation_field(const std::string& name, int components) const {
    const auto read = [this, components, beyond = fetch_ghost_states(flow(), grid_)](const Box& box,
                                                                                     void* to) {
      read_rotation(flow(), grid_, beyond, components, box, to);
    };
    return {name, element_of<Real>(), components, read, {}};
  }

  void set_step(std::int64_t step) {
    step_ = step;
    prepare_faces(step);
    prepare_fluid(static_cast<double>(step) * units_.time);
  }

  Grid grid_;
  Units units_;
  bool removes_staggered_;
  unsigned walls_ = 0;  // the faces, as bits
  Array<std::uint8_t> labels_;
  Bodies<Lattice, Real> bodies_;
  Faces<Lattice, Real> faces_;
  std::vector<Absorber<Lattice, Real>> absorbers_;
  Array<RateLines<Real>> rate_table_;
  Fluid<Lattice, Real> fluid_;
  Relaxation<Real> relaxation_;
  std::unique_ptr<MovingBodies> moving_;
  std::optional<Averages> averages_;
  CellSampler<CellState> sampler_;
  std::optional<StaggeredMomentum> staggered_;  // that the next step must first remove
  std::int64_t step_ = 0;
  std::int64_t end_ = 0;  // of the present advance()
};

}  // namespace kernos::lbm
