// Two fluids that do not mix. Everything here is in the user's units.
#pragma once

#include "kernos/lbm/solver.hpp"
#include "kernos/lbm/two_fluids/settings.hpp"

namespace kernos::two_fluids {

struct FluidState {
  double volume = 0;
  std::optional<Vector3> centroid, velocity;  // none if there is no such fluid
  Vector3 flux{};                             // per unit of the domain's cross-section
  // The extremes of its pressure with the first fluid's weight, over its bulk modulus on the
  // lattice.
  std::optional<std::array<double, 2>> compression;
};

struct GateFlow {
  std::array<double, 2> flow_rates{};  // of each fluid, inwards
  double pressure = 0;
};

struct Measurement {
  std::array<FluidState, 2> fluids;
  double interface_area = 0;
  double kinetic_energy = 0;  // per unit of mass
  double top_speed = 0;
  std::optional<Index3> diverged_cell;
  std::optional<Index3> small_drop;  // the middle of the first below least_radius
  std::vector<GateFlow> gates;
};

// With several ranks, all of them make each call.
class Solver : public lbm::Sampler {
 public:
  // Gives the fields their initial values.
  virtual void start() = 0;
  // In place of that. Then write and share all of state().
  virtual void resume_at(std::int64_t step, double base_pressure) = 0;
  // May return before the device has finished.
  virtual void advance(std::int64_t steps) = 0;

  virtual Measurement measure() const = 0;
  virtual std::vector<Sketch> sketches() const = 0;  // of the velocity, and of the fraction
  // Of the second fluid, and negative in a body.
  virtual std::vector<double> fractions_in(const std::vector<Index3>& cells) = 0;

  // Velocity, pressure and the second fluid's fraction. They may be written and shared.
  virtual std::vector<FieldAccess> fields() = 0;
  virtual std::vector<FieldAccess> state() = 0;
  virtual double base_pressure() const = 0;  // that the state's pressures are counted from
};

std::unique_ptr<Solver> make_solver(const Settings& settings, const lbm::Obstacles& obstacles);

bool prefers_sparse(const Grid& grid, const geometry::Labels& labels);

// On the device, in bytes.
double memory_needed(const Settings& settings, const lbm::Obstacles& obstacles);

}  // namespace kernos::two_fluids
