// What a flow run says before it starts, and in its reports.
#include "simulation.hpp"

#include <numeric>

#include "kernos/lbm/probes.hpp"
#include "kernos/lbm/storage.hpp"
#include "kernos/lbm/units.hpp"
#include "kernos/run/grid_text.hpp"
#include "problem.hpp"

namespace kernos::lbm {
namespace {

using run::Json;
using run::leading;
using run::or_null;

// Above this the compressibility error, which grows as its square, passes several percent.
constexpr double high_mach = 0.3;

double dot(const Vector3& a, const Vector3& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

class Flow final : public run::Simulation {
 public:
  Flow(const deck::Deck& deck, Problem problem, const Json* saved)
      : deck_(deck), problem_(std::move(problem)), probes_(settings_, problem_.probes.points) {
    if (saved != nullptr) mass_inflow_ = saved->at("mass_inflow");
  }

  run::Plan plan(double memory_available) override {
    run::require_memory(deck_, "domain.cells", memory_needed(settings_, 0), memory_available);
    if (grid_.with_ghosts().size() > most_cells_per_rank) {
      deck_.refuse("domain.cells",
                   fmt::format("is above the limit of {} cells", most_cells_per_rank));
    }
    const Obstacles& obstacles = obstacles_.emplace(settings_);
    deck::refuse_invisible_bodies(deck_, problem_.bodies, grid_, obstacles.labels);
    if (obstacles.labels.cells_with(0) == 0)
      deck_.refuse("geometry", "leaves no fluid; check the units");

    const auto cells = static_cast<double>(grid_.domain().size());
    run::Plan plan;
    plan.steps = problem_.steps;
    plan.steady = problem_.steady;
    plan.memory = memory_needed(settings_, std::ssize(obstacles.links.list));
    run::require_memory(deck_, "domain.cells", plan.memory, memory_available);
    plan.work_per_step = cells / 1e6;
    plan.rate_unit = "MLUPS";
    plan.grid = grid_;
    plan.dt = units_.time;
    plan.derived = {{"reynolds", or_null(reynolds())},
                    {"porosity", static_cast<double>(obstacles.labels.cells_with(0)) / cells},
                    {"tau", settings_.tau},
                    {"dt", units_.time}};
    plan.description = description();
    plan.warnings = warnings();
    return plan;
  }

  void start(std::int64_t step) override {
    solver_ = make_solver(settings_, obstacles_.value());
    solver_->resume_at(step);
    obstacles_.reset();
  }

  void advance(std::int64_t steps) override {
    solver_->advance(steps);
    has_stepped_ = true;
  }

  // The populations alone do not tell what the last step brought in.
  Json save() override { return {{"mass_inflow", mass_inflow_}}; }

  std::vector<FieldAccess> snapshot_fields() override { return solver_->fields(); }
  std::vector<FieldAccess> state_fields() override { return {solver_->state()}; }

  run::Report report(bool with_sketch) override {
    const Measurement measured = solver_->measure(with_sketch);
    if (has_stepped_) mass_inflow_ = measured.mass_inflow;
    run::Report report;
    report.sketch = measured.sketch;
    report.columns.push_back({"time", static_cast<double>(solver_->step()) * units_.time});
    add_probes(report);
    add_mass_flow(measured, report);
    add_bodies(measured, report);
    add_mean_flow(measured, report);
    if (measured.diverged_cell) {
      report.divergence = fmt::format(
          "{}, where the flow is supersonic or not finite; refine the grid, or lower the Mach "
          "number through lbm.lattice_velocity or lbm.tau",
          run::describe(*measured.diverged_cell, grid_));
    }
    if (mach(measured.top_speed) > high_mach && mach(expected_speed()) <= high_mach) {
      report.warning = mach_warning(measured.top_speed);
    }
    return report;
  }

 private:
  double mach(double speed) const { return speed / units_.velocity / lattice_sound_speed; }
  double expected_speed() const {
    return std::max(reference_.top_speed, reference_.velocity.value_or(0));
  }

  std::string mach_warning(double speed) const {
    return fmt::format(
        "the speed {:.3g} is Mach {:.2f} on the lattice, and errors grow as its square; lower "
        "lbm.lattice_velocity or lbm.tau, or refine the grid",
        speed, mach(speed));
  }

  std::optional<double> reynolds() const {
    if (!reference_.velocity) return std::nullopt;
    return *reference_.velocity * reference_.length / settings_.viscosity;
  }

  std::vector<std::string> description() const {
    std::vector<std::string> lines{
        fmt::format("{}, {}, {}", run::describe(grid_), name_of(settings_.lattice),
                    settings_.collision == CollisionKind::bgk
                        ? "BGK"
                        : fmt::format("TRT with magic {:.4g}", settings_.magic)),
        fmt::format(
            "density {:g}, viscosity {:g}, {}", settings_.density, settings_.viscosity,
            reference_.velocity
                ? fmt::format("Re {:.6g} on velocity {:.6g} and length {:g}",
                              reynolds().value_or(0), *reference_.velocity, reference_.length)
                : "Re unknown without reference.velocity"),
        fmt::format("lattice units: dx {:g}, dt {:.6g}, tau {:.6g}, viscosity {:.4g}",
                    units_.length, units_.time, settings_.tau, (settings_.tau - 0.5) / 3)};
    if (expected_speed() > 0) {
      lines.back() += fmt::format(", speed {:.4g} (Mach {:.3g})",
                                  expected_speed() / units_.velocity, mach(expected_speed()));
    }
    if (settings_.bodies.empty()) return lines;
    lines.push_back(reference_.velocity && reference_.area
                        ? fmt::format("Cd along ({:.3g}) and Cl along ({:.3g}), on area {:.6g}",
                                      fmt::join(leading(reference_.drag, grid_), ", "),
                                      fmt::join(leading(reference_.lift, grid_), ", "),
                                      *reference_.area)
                        : "forces only: Cd and Cl need reference.velocity and reference.area");
    return lines;
  }

  std::vector<std::string> warnings() const {
    std::vector<std::string> found;
    if (mach(expected_speed()) > high_mach) found.push_back(mach_warning(expected_speed()));
    if (grid_.dimensions == 3 && grid_.cells[2] == 1 && !grid_.periodic[2]) {
      found.emplace_back(
          "the domain is one cell deep between two walls; for a 2D flow give "
          "domain.cells two entries");
    }
    return found;
  }

  void add_probes(run::Report& report) {
    report.results["probes"] = Json::object();
    const std::vector<ProbeReading> readings = probes_.read(*solver_);
    for (std::size_t k = 0; k < readings.size(); ++k) {
      const std::string& name = problem_.probes.names[k];
      const auto& [velocity, pressure] = readings[k];
      add_vector(name + ".u", velocity, true, report);
      report.columns.push_back({name + ".p", pressure});
      report.results["probes"][name] = {{"velocity", leading(velocity, grid_)},
                                        {"pressure", or_null(pressure)}};
    }
  }

  // Each face counts by its net flow. What passes a periodic pair counts both ways.
  void add_mass_flow(const Measurement& measured, run::Report& report) const {
    double in = 0;
    double out = 0;
    for (const double inflow : mass_inflow_) (inflow > 0 ? in : out) += std::abs(inflow);
    const double mass = units_.mass * static_cast<double>(grid_.domain().size());
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      if (!grid_.periodic[axis]) continue;
      const double through = std::abs(mass * measured.mean_velocity[axis] / grid_.length(axis));
      in += through;
      out += through;
    }
    report.columns.insert(report.columns.end(), {{"mass_in", in}, {"mass_out", out}});
    report.results["mass_flow"] = {{"in", in}, {"out", out}};
  }

  void add_bodies(const Measurement& measured, run::Report& report) const {
    report.results["bodies"] = Json::object();
    for (std::size_t k = 0; k < measured.forces.size(); ++k) {
      const std::string& name = problem_.bodies.names[k];
      const Vector3& force = measured.forces[k];
      const std::optional<double> cd = coefficient(dot(force, reference_.drag));
      const std::optional<double> cl = coefficient(dot(force, reference_.lift));
      report.columns.insert(report.columns.end(), {{name + ".cd", cd}, {name + ".cl", cl}});
      add_vector(name + ".f", force, !cd, report);
      report.results["bodies"][name] = {
          {"force", leading(force, grid_)}, {"cd", or_null(cd)}, {"cl", or_null(cl)}};
    }
  }

  std::optional<double> coefficient(double force) const {
    if (!reference_.velocity || !reference_.area) return std::nullopt;
    return 2 * force /
           (settings_.density * *reference_.velocity * *reference_.velocity * *reference_.area);
  }

  void add_mean_flow(const Measurement& measured, run::Report& report) const {
    add_vector("mean_u", measured.mean_velocity, false, report);
    report.results["mean_velocity"] = leading(measured.mean_velocity, grid_);
    report.results["mach"] = mach(measured.top_speed);
    const Vector3& drive = settings_.acceleration;
    if (dot(drive, drive) == 0) return;
    const double permeability =
        settings_.viscosity * dot(measured.mean_velocity, drive) / dot(drive, drive);
    report.columns.push_back({"permeability", permeability});
    report.results["permeability"] = permeability;
  }

  void add_vector(const std::string& stem, const Vector3& vector, bool logged,
                  run::Report& report) const {
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      report.columns.push_back({stem + "xyz"[axis], vector[axis], logged});
    }
  }

  const deck::Deck& deck_;
  Problem problem_;
  const Settings& settings_ = problem_.settings;
  const Grid& grid_ = settings_.grid;
  const Reference& reference_ = problem_.reference;
  Units units_{settings_};
  Probes probes_;
  std::optional<Obstacles> obstacles_;
  std::unique_ptr<Solver> solver_;
  bool has_stepped_ = false;
  std::array<double, face_count> mass_inflow_{};
};

}  // namespace

std::unique_ptr<run::Simulation> make_simulation(deck::Deck& deck, const Keys& keys,
                                                 const run::Context& context) {
  return std::make_unique<Flow>(deck, read_problem(deck, keys, context.precision), context.saved);
}

}  // namespace kernos::lbm
