// Diffusion on a grid of one to three dimensions.
#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <vector>

#include "kernos/core/device_field.hpp"
#include "kernos/core/field_access.hpp"
#include "kernos/core/sketch.hpp"
#include "kernos/diffusion/settings.hpp"

namespace kernos::diffusion {

using linear::Convergence;
using linear::NotConverged;

// The answer of the medium to a unit gradient along one axis.
struct Transport {
  bool percolates = false;
  double mean_conductivity = 0;  // over the volume
  Vector3 conductivity{};        // a column of the effective tensor
};

// What a flow takes into the domain through a face.
struct Carried {
  double discharge = 0;  // its volume, for each unit of time
  double amount = 0;     // the same, weighted by the value
};

struct Measurement {
  double total = 0;   // the value's integral over the domain
  double stored = 0;  // the same times the capacity, outside held regions
  double min = 0;
  double max = 0;
  std::array<double, face_count> face_flows{};  // into the domain
  std::array<Carried, face_count> carried{};
  std::map<int, double> held_flows;     // out of each held region, by label
  Sketch sketch{};                      // when asked for
  std::optional<Index3> diverged_cell;  // the first that is not finite
  std::vector<Carried> through_openings;
  double melted = 0;  // a volume
};

// Of all that has one label. Its extremes include its surface.
struct BodyState {
  double volume = 0;
  double area = 0;  // towards other labels
  double min = 0;
  double max = 0;
  double mean = 0;
  double flow = 0;          // that it conducts into other labels
  double surface_flow = 0;  // that enters through its surface's condition
};

// What the domain gains in a unit of time, besides what its faces and openings let in.
struct Gains {
  double sources = 0;
  double decay = 0;
  double surfaces = 0;
  double held = 0;      // from held regions
  double stored = 0;    // all that its cells gain, which in a steady state is the solve's residual
  double restored = 0;  // the part of that which makes up for a live flow's divergence
};

// A point, to be reached from the nodes of one label in one cell.
struct Spot {
  Index3 cell{};
  Vector3 point{};
  int label = 0;
};

struct SpotValue {
  double value = 0;
  double nearness = 0;  // of the best such node; 0 if there is none
  bool is_listed = false;
};

// What a flow needed, to be free of divergence.
struct Projection {
  double correction = 0;  // over the flow, in the 2-norm
  double factor = 1;      // that then restored its mean velocity
};

// Of the latest step.
struct Outcome {
  std::optional<Convergence> convergence;
  std::optional<Transport> transport;
  Projection projection;
};

// A part of a steady problem that gains or loses for ever.
struct Unbalanced : std::runtime_error {
  Index3 cell;   // in that part
  double net;    // the sum of its sources and fluxes
  double gross;  // and of their sizes

  Unbalanced(const Index3& where, double sum, double sizes)
      : std::runtime_error("the sources cannot balance"), cell(where), net(sum), gross(sizes) {}
};

// A formula of a material gives what none can have, or the value is not finite.
struct BrokenLaw : std::runtime_error {
  enum class Kind { conductivity, capacity, source, value };

  Kind kind;
  int label;
  double value;  // at which it does

  BrokenLaw(Kind what, int whose, double at)
      : std::runtime_error("a material's formula does not hold"),
        kind(what),
        label(whose),
        value(at) {}
};

// The rounds of a nonlinear solve did not come to rest.
struct NotSettled : std::runtime_error {
  std::int64_t rounds;
  double change;  // the largest in the last round

  NotSettled(std::int64_t count, double last)
      : std::runtime_error("the nonlinear solve did not converge"), rounds(count), change(last) {}
};

// The materials have become so fast that an explicit step would take that many parts.
struct TooStiff : std::runtime_error {
  double parts;

  explicit TooStiff(double needed)
      : std::runtime_error("the step is far too long"), parts(needed) {}
};

// In a live flow. A call of advance() is then one step of that many times dt, in as many parts as
// it needs.
class CarriedSolver {
 public:
  virtual ~CarriedSolver() = default;

  // The caller fills in the owned cells, and then calls take_velocity.
  virtual std::array<DeviceField, 3> velocity() const = 0;
  virtual void take_velocity() = 0;
  virtual DeviceField field_on_device() const = 0;  // good until the next change

  // For a look ahead: the second goes back to the state and the step of the first.
  virtual void keep_state() = 0;
  virtual void return_to_kept() = 0;
};

// A step is one in time, the steady solve, or the solve for one effective axis. With several
// ranks, all of them make each call.
class Solver {
 public:
  virtual ~Solver() = default;

  // May return before the device has finished. Throws NotConverged or any of the three above.
  virtual void advance(std::int64_t steps) = 0;
  virtual std::int64_t step() const = 0;
  virtual const Outcome& outcome() const = 0;

  virtual Measurement measure(bool with_sketch) const = 0;
  virtual std::vector<double> sample(const std::vector<Index3>& cells) = 0;
  virtual std::vector<SpotValue> sample_spots(const std::vector<Spot>& /*spots*/) { return {}; }
  virtual std::vector<BodyState> measure_bodies() { return {}; }  // by label
  virtual Gains measure_gains() const { return {}; }
  virtual FieldAccess value() const = 0;
  virtual FieldAccess flux() const = 0;  // good until the next step

  // The whole state, value first.
  virtual std::vector<FieldAccess> state() = 0;
  virtual void resume_at(std::int64_t step) = 0;

  // Explicit steps in single precision store the field less a datum. With that, stored_state()
  // gives the very bits back, where state() rounds to the value's own last digit.
  virtual double datum() const { return 0; }
  virtual void set_datum(double /*datum*/) {}
  virtual std::vector<FieldAccess> stored_state() { return state(); }

  // Null without a live flow.
  virtual CarriedSolver* carried() { return nullptr; }

  // An estimate of the error from increments that were too small for the precision: so far, or
  // in the steady state.
  virtual double rounding_error(bool /*when_steady*/) const { return 0; }
};

// Throws Unbalanced or BrokenLaw.
std::unique_ptr<Solver> make_solver(const Settings& settings);

// Device bytes between snapshots. The multigrid levels depend on the medium, and are estimated.
double memory_needed(const Settings& settings);

// Linear solves number a rank's cells with 32 bits.
inline constexpr std::int64_t most_cells_in_a_solve = 2'000'000'000;

}  // namespace kernos::diffusion
