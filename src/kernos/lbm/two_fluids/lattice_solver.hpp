// The solver of two fluids: it starts them, and orders the kernels.
#pragma once

#include "kernos/lbm/two_fluids/cpu_step.hpp"
#include "kernos/lbm/two_fluids/gates.hpp"
#include "kernos/lbm/two_fluids/measure.hpp"
#include "kernos/lbm/two_fluids/start.hpp"
#include "kernos/lbm/two_fluids/storage.hpp"

namespace kernos::two_fluids {

template <class Lattice, class Real>
class LatticeSolver final : public Solver {
 public:
  LatticeSolver(const Settings& settings, const lbm::Obstacles& obstacles, const GateLinks& found)
      : settings_(settings),
        scales_(settings),
        storage_(settings, obstacles.labels),
        gates_(settings, found) {
    storage_.find_walls(settings, found.cut_cells, find_wall_tilts(settings.flow, obstacles.links));
  }

  void start() override {
    place_fluids();
    shape_interfaces();
    if (!settings_.flow.initial_pressure) balance_pressure();
    starter().set_flow(settings_.flow, scales_, storage_.now());
    resume_at(0,
              scales_.base_pressure + starter().centre_pressure(storage_.now()) * scales_.stress);
    storage_.share_cells();
  }

  void resume_at(std::int64_t step, double base_pressure) override {
    step_ = step;
    scales_.base_pressure = base_pressure;
    gates_.prepare(scales_, time());
  }

  void advance(std::int64_t steps) override {
    for (const std::int64_t end = step_ + steps; step_ < end;) {
      take_step(rule(), true);
      ++step_;
      if (gates_.vary_in_time()) gates_.prepare(scales_, time());
    }
  }

  std::int64_t step() const override { return step_; }
  double base_pressure() const override { return scales_.base_pressure; }

  Measurement measure() const override {
    Measurement result = measure_fluids(readout(), settings_);
    if (!settings_.is_closed()) find_contours();
    for (int gate = 0; gate < settings_.gate_count(); ++gate) {
      result.gates.push_back(settings_.is_open(gate) ? gates_.measure(gate, flow_step(rule()),
                                                                      storage_.places(), scales_)
                                                     : GateFlow{});
    }
    return result;
  }

  std::vector<Sketch> sketches() const override { return readout().sketches(grid()); }

  std::vector<lbm::CellState> sample(const std::vector<Index3>& cells) override {
    return states_.read(cells, grid().owned, readout());
  }

  std::vector<double> fractions_in(const std::vector<Index3>& cells) override {
    return fractions_.read(cells, grid().owned, FractionOf{readout()});
  }

  std::vector<FieldAccess> fields() override {
    return {shared(readout().field(0)), shared(readout().field(1)), shared(readout().field(2))};
  }

  std::vector<FieldAccess> state() override { return {shared(readout().state())}; }

  struct FractionOf {
    Readout<Lattice, Real> flow;
    KERNOS_INLINE double operator()(const Index3& cell) const {
      return flow.places.label(cell) == 0 ? flow.fraction(cell) : -1;
    }
  };

 private:
  using CellRule = Rule<Lattice::dimensions, Real>;

  const Grid& grid() const { return settings_.flow.grid; }
  double time() const { return static_cast<double>(step_) * scales_.time; }
  Starter<Lattice, Real> starter() const { return {storage_.places(), grid()}; }
  Readout<Lattice, Real> readout() const {
    return {storage_.places(), storage_.now(), rule(), scales_};
  }

  FieldAccess shared(FieldAccess field) const {
    field.share = [this] { storage_.share_cells(); };
    return field;
  }

  // The light fluid has at least that inertia, but keeps its weight.
  CellRule rule(double least_density = 0) const {
    const lbm::Settings& flow = settings_.flow;
    const SecondFluid& second = settings_.second;
    const auto real = [](double value) { return static_cast<Real>(value); };
    const double heavy = settings_.heavy_density();
    const double light = settings_.light_density() / heavy;
    const double inertia = std::max(light, least_density);
    const double lighter = inertia > light ? (1 - light) / (1 - inertia) : 1;
    const double unit = heavy * scales_.length * scales_.velocity;
    std::array viscosities{flow.density * flow.viscosity / unit,
                           second.density * second.viscosity / unit};
    if (!scales_.is_second_heavy) std::swap(viscosities[0], viscosities[1]);
    CellRule made{real(inertia),
                  real(viscosities[0]),
                  real(viscosities[1]),
                  real(second.tension / (scales_.stress * scales_.length)),
                  real(mobility),
                  {},
                  {},
                  lbm::Smagorinsky<Real>(flow)};
    for (int axis = 0; axis < 3; ++axis) {
      const double given = flow.acceleration_formula
                               ? (*flow.acceleration_formula)[axis]({}, time())
                               : flow.acceleration[axis];
      const double all = (given + flow.gravity[axis]) / scales_.acceleration;
      made.acceleration[axis] = real(lighter * all);
      made.head[axis] = real(flow.density / heavy * flow.gravity[axis] / scales_.acceleration +
                             (lighter - 1) * all);
    }
    return made;
  }

  FlowStep<Lattice, Real> flow_step(const CellRule& with) const {
    return {with, storage_.now(), storage_.next(), storage_.contours()};
  }

  void find_contours() const {
    static const std::string label = "kernos::two_fluids::contours";
    for_each_place(
        label, storage_.places(),
        ContourStep<Lattice, Real>{storage_.now(), storage_.walls(), storage_.contours()});
    storage_.share_contours();
  }

  static void step_cells(const FlowStep<Lattice, Real>& step, const Places<Lattice>& places) {
    static const std::string label = "kernos::two_fluids::step";
    if constexpr (on_gpu) {
      for_each_place(label, places, step);
    } else if (places.is_sparse()) {
      for_each_index(label, places.count,
                     PlaceKernel<Lattice, FlowStep<Lattice, Real>>{places, step});
    } else {
      CpuStep<Lattice, Real>::run(label, places, step);
    }
  }

  void take_step(const CellRule& with, bool has_gates) {
    find_contours();
    step_cells(flow_step(with), storage_.places());
    if (has_gates) gates_.redo_cells(flow_step(with), storage_.places());
    storage_.turn();
  }

  void place_fluids() {
    const SecondFluid& second = settings_.second;
    if (second.initial || !second.saturation) {
      starter().set_heights(second.initial.value_or(-1), storage_.now());
      storage_.share_cells();
    } else {
      // The fluid that wets the walls keeps to the narrow pores.
      const bool wets =
          second.contact_angles.at(settings_.flow.bodies.empty() ? 0 : face_count) < 90;
      for (int sweep = 0; sweep < 300; ++sweep) {
        starter().spread_heights(wets ? -1 : 1, storage_.now(), storage_.next());
        storage_.turn();
      }
    }
    const auto fill_above = [&](double level) {
      return starter().fill_above(level, scales_, storage_.now(), storage_.next());
    };
    auto [saturation, low, high] = fill_above(0);
    const double span = high - low + 1e-30;
    low -= span;
    high += span;
    for (int halvings = 0; second.saturation && halvings < 30; ++halvings) {
      const double level = (low + high) / 2;
      (fill_above(level)[0] > *second.saturation ? low : high) = level;
    }
    storage_.turn();
  }

  // Without forces or flow, sharp interfaces take on their profile. No volume changes.
  void shape_interfaces() {
    CellRule idle = rule();
    idle.tension = 0;
    idle.acceleration = idle.head = {};
    idle.mobility = static_cast<Real>(0.1);
    for (int k = 0; k < 150; ++k) take_step(idle, false);
  }

  // A wrong pressure would ring as sound. So the fluids are held in place while it spreads, under
  // a drag that damps the deepest tone. A gas would follow too slowly, and is heavier at first.
  void balance_pressure() {
    const auto length = static_cast<double>(std::ranges::max(grid().cells));
    gates_.prepare(scales_, 0, 0);
    for (int k = 0; k < 8 * length; ++k) {
      CellRule held = rule(k < 5 * length ? 0.1 : 0);
      held.pace = 0;
      held.kept_speed = static_cast<Real>(std::exp(-2.5 / length));
      take_step(held, true);
    }
  }

  Settings settings_;
  Scales scales_;
  Storage<Lattice, Real> storage_;
  Gates<Lattice, Real> gates_;
  CellSampler<lbm::CellState> states_;
  CellSampler<double> fractions_;
  std::int64_t step_ = 0;
};

}  // namespace kernos::two_fluids
