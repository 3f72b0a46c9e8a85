// The solver for one lattice and precision: it owns the arrays and orders the kernels.
#pragma once

#include "kernos/lbm/absorber.hpp"
#include "kernos/lbm/bodies.hpp"
#include "kernos/lbm/faces.hpp"
#include "kernos/lbm/fields.hpp"
#include "kernos/lbm/measure.hpp"
#include "kernos/lbm/routes.hpp"
#include "kernos/lbm/solver_variants.hpp"
#include "kernos/lbm/step.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
class LatticeSolver final : public Solver {
 public:
  LatticeSolver(const Settings& settings, const Obstacles& obstacles)
      : grid_(settings.grid),
        units_(settings),
        layout_(grid_, sizeof(Real)),
        arrays_(allocate<Real>("kernos::lbm::populations",
                               Lattice::size * array_stride(layout_, sizeof(Real)))),
        labels_(to_device("kernos::lbm::labels", obstacles.labels.values())),
        populations_(layout_, arrays_.data()),
        fluid_(settings, units_),
        faces_(settings, units_, labels()),
        bodies_(settings, obstacles.links, populations_),
        collide_and_stream_(make_stepper(settings, populations_, faces_.rules())),
        halo_(population_routes(settings), sizeof(Real)),
        zones_(zones_of(layout_.extents(), grid_.sides_with_ghosts())) {
    start_from_equilibrium(flow(), settings);
    for (int face = 0; face < face_count; ++face) {
      if (settings.faces[face].absorbing_cells > 0) absorbers_.emplace_back(settings, face, flow());
    }
    if (settings.averages_fields) {
      mean_velocity_ = Array<double>("kernos::lbm::mean_velocity", 3 * grid_.owned.size());
      mean_pressure_ = Array<double>("kernos::lbm::mean_pressure", grid_.owned.size());
    }
  }

  void advance(std::int64_t steps) override {
    for (std::int64_t k = 0; k < steps; ++k) {
      stream();
      bodies_.bounce_back(next_phase_);
      next_phase_ = next_phase_ == Phase::home ? Phase::away : Phase::home;
      for (const auto& absorber : absorbers_) absorber.damp(flow());
      set_step(step_ + 1);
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

  std::vector<Load> loads() const override {
    std::vector<Load> result = bodies_.loads();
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
    return with_averages(
        {{"velocity", element_of<Real>(), 3, reader(read_velocity<Lattice, Real>), {}},
         {"pressure", element_of<Real>(), 1, reader(read_pressure<Lattice, Real>), {}},
         {"label", Element::uint8, 1, reader(read_labels<Lattice, Real>), {}}});
  }

  FieldAccess vorticity() const override {
    const auto read = [this, beyond = fetch_ghost_states(flow(), grid_)](const Box& box, void* to) {
      read_vorticity(flow(), grid_, beyond, box, to);
    };
    return {"vorticity", element_of<Real>(), 3, read, {}};
  }

  std::vector<FieldAccess> state() override {
    std::vector<FieldAccess> result{
        {"populations", element_of<Real>(), Lattice::size,
         [this](const Box& box, void* target) { read_populations(flow(), box, target); },
         [this](const Box& box, const void* from) { write_populations(populations_, box, from); },
         [this] { halo_.fill_ghosts(arrays_.data()); }}};
    for (const auto& absorber : absorbers_) result.push_back(absorber.state());
    return with_averages(result);
  }

  // Both phases do the same arithmetic, so any step can be resumed in the home phase.
  void resume_at(std::int64_t step) override {
    next_phase_ = Phase::home;
    faces_.drop_replies();
    set_step(step);
  }

 private:
  // A slot between two ranks belongs to each in turn, so it travels to and fro.
  void stream() {
    for (const Box& part : zones_.rim) collide_and_stream_(next_phase_, part);
    const auto step_core = [this] { collide_and_stream_(next_phase_, zones_.core); };
    next_phase_ == Phase::home ? halo_.fill_ghosts(arrays_.data(), step_core)
                               : halo_.return_ghosts(arrays_.data(), step_core);
    faces_.share_replies(next_phase_);
  }

  std::vector<FieldAccess> with_averages(std::vector<FieldAccess> list) const {
    if (mean_pressure_.size() == 0) return list;
    list.push_back(stored_field("mean_velocity", mean_velocity_, grid_.owned, 3));
    list.push_back(stored_field("mean_pressure", mean_pressure_, grid_.owned, 1));
    return list;
  }

  geometry::LabelView labels() const {
    return {grid_.with_ghosts(), labels_.size() > 0 ? labels_.data() : nullptr};
  }

  FlowView<Lattice, Real> flow() const {
    return {populations_, fluid_, faces_.rules(), units_, next_phase_, labels()};
  }

  void set_step(std::int64_t step) {
    step_ = step;
    faces_.prepare_step(static_cast<double>(step) * units_.time);
  }

  Grid grid_;
  Units units_;
  Layout layout_;
  Array<Real> arrays_;
  Array<std::uint8_t> labels_;
  Populations<Lattice, Real> populations_;
  Fluid<Lattice, Real> fluid_;
  Faces<Lattice, Real> faces_;
  Bodies<Lattice, Real> bodies_;
  Stepper collide_and_stream_;
  Exchange halo_;
  Zones zones_;
  std::vector<Absorber<Lattice, Real>> absorbers_;
  Array<double> mean_velocity_;
  Array<double> mean_pressure_;
  CellSampler<CellState> sampler_;
  Phase next_phase_ = Phase::home;
  std::int64_t step_ = 0;
};

template <class Lattice, class Real>
std::unique_ptr<Solver> make_variant(const Settings& settings, const Obstacles& obstacles) {
  return std::make_unique<LatticeSolver<Lattice, Real>>(settings, obstacles);
}

}  // namespace kernos::lbm
