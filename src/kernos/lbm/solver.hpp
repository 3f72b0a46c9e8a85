// Lattice Boltzmann flow. Everything here is in the user's units.
#pragma once

#include <memory>
#include <optional>

#include "kernos/core/device_field.hpp"
#include "kernos/core/field_access.hpp"
#include "kernos/core/sketch.hpp"
#include "kernos/geometry/labels.hpp"
#include "kernos/lbm/boundaries/links.hpp"

namespace kernos::lbm {

struct CellState {
  Vector3 velocity{};
  double pressure = 0;
  std::int64_t label = 0;  // of the body that holds the cell; this wide, it leaves no padding
};

struct Load {
  Vector3 force{};
  Vector3 torque{};
};

struct OpeningFlow {
  double flow_rate = 0;  // inwards
  double pressure = 0;   // its mean
};

// The viscous stress's xx, yy and zz, and its yz, zx and xy.
struct CellStress {
  double pressure;
  Vector3 normal, shear;
  double viscosity;  // kinematic; with that of eddies only where it follows a law
};

struct Measurement {
  Vector3 mean_velocity{};    // over the whole volume, bodies included
  double kinetic_energy = 0;  // per unit of mass, likewise
  double top_speed = 0;
  std::array<double, face_count> mass_inflow{};  // net, in the last step that this solver took
  Sketch sketch{};                               // of the velocity, when asked for
  std::optional<Index3> diverged_cell;           // the first that is not finite, or supersonic
  std::vector<OpeningFlow> openings{};           // in the last step too
};

// Over the fluid cells of a box.
struct FlowMeans {
  double cells = 0;
  Vector3 velocity{};
  double pressure = 0;
};

// What tells whether a flow can give a permeability. Narrow is one or two cells between walls.
struct FlowPattern {
  double cross_speed = 0;         // the root mean square over the fluid, across a direction
  double narrow_share = 0;        // of the sum of all speeds
  double narrow_dissipation = 0;  // per unit of mass, over the whole volume
};

// Boussinesq's: an acceleration in proportion to what a field has above its reference.
struct Buoyancy {
  DeviceField field;
  double reference;
  Vector3 per_unit;
};

// What probes need of a flow.
class Sampler {
 public:
  virtual ~Sampler() = default;

  virtual std::int64_t step() const = 0;
  virtual std::vector<CellState> sample(const std::vector<Index3>& cells) = 0;
};

// With several ranks, all of them make each call.
class Solver : public Sampler {
 public:
  // May return before the device has finished.
  virtual void advance(std::int64_t steps) = 0;

  virtual Measurement measure(bool with_sketch) const = 0;
  virtual FlowMeans means_in(const Box& box) const = 0;
  virtual FlowPattern pattern_about(const Vector3& direction) const = 0;  // of unit length
  virtual std::vector<Load> loads() const = 0;                            // one for each body
  // Of the bodies that have one, in their order.
  virtual std::vector<BodyMotion> motions() const { return {}; }
  // Of a mesh, by its parts. One more entry follows for the lids that its holes have been given.
  virtual std::vector<Vector3> part_forces(int body) const = 0;
  // Both lists are in the device's memory. A cell that is not this rank's gets zeros.
  virtual void read_stresses(const Index3* cells, std::int64_t count, CellStress* to) const = 0;
  // Whether that works now. A flow that was restored from moments must take a step first.
  virtual bool knows_stresses() const { return true; }

  // Needs Settings::averages_fields. `count` includes this sample.
  virtual void add_to_averages(std::int64_t count) = 0;

  // Velocity, pressure and label, then the averages if there are any. Pressures go on into the
  // bodies' first layer. On several ranks they are good until the next step.
  virtual std::vector<FieldAccess> fields() const = 0;
  virtual FieldAccess vorticity() const = 0;    // good until the next step
  virtual FieldAccess q_criterion() const = 0;  // likewise
  virtual FieldAccess viscosity() const = 0;    // as in CellStress

  // For another solver: in the owned cells. It is 0 in bodies, and where the flow has diverged.
  virtual void copy_velocity(const std::array<DeviceField, 3>& to) const = 0;
  // Needs Settings::is_buoyant. Call it again whenever the field has changed.
  virtual void set_buoyancy(const Buoyancy& buoyancy) = 0;

  // Starts again from equilibrium. For each owned cell, `values` holds the velocity's three
  // components and the pressure; it may be on the host or the device.
  virtual void set_flow(const double* values) = 0;

  // The populations before collision come first. To restore, call resume_at, then write and share
  // every field. With Settings::varies_by_cell, "acceleration" and "viscosity" are among them, and
  // may be written between any two steps. Where the settings store "moments", those come second;
  // they restore the flow to the bit without the populations, and those do to rounding without
  // them.
  virtual std::vector<FieldAccess> state() = 0;
  virtual void resume_at(std::int64_t step) = 0;
  // The outlets' mean pressure, against which forces are measured. It follows openings that change.
  virtual double base_pressure() const = 0;
  // The rest of the state, in lattice units: how far the base pressure has moved, and what each
  // opening holds and has let in of late.
  virtual std::vector<double> opening_state() const { return {}; }
  virtual void set_opening_state(const std::vector<double>& /*state*/) {}
};

struct MovingParts;

// What the bodies make of the grid. It is found on the host, before any device memory is taken.
struct Obstacles {
  geometry::Labels labels;
  Links links;
  std::shared_ptr<const MovingParts> moving;  // null if no body has a motion

  explicit Obstacles(const Settings& settings, LinksFor use = LinksFor::steps);
};

std::unique_ptr<Solver> make_solver(const Settings& settings, const Obstacles& obstacles);

// Whether to set Settings::is_sparse.
bool prefers_sparse(const Settings& settings, const geometry::Labels& labels);

// Device bytes between snapshots. Without the obstacles, those of an empty box.
double memory_needed(const Settings& settings, const Obstacles* obstacles = nullptr);

}  // namespace kernos::lbm
