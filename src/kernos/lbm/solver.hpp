// Lattice Boltzmann flow. Everything here is in the user's units.
#pragma once

#include <memory>
#include <optional>

#include "kernos/core/field_access.hpp"
#include "kernos/core/sketch.hpp"
#include "kernos/geometry/labels.hpp"
#include "kernos/lbm/links.hpp"

namespace kernos::lbm {

struct CellState {
  Vector3 velocity{};
  double pressure = 0;
  bool solid = false;
};

struct Measurement {
  Vector3 mean_velocity{};  // over the whole volume, bodies included
  double top_speed = 0;
  std::array<double, face_count> mass_inflow{};  // net, in the last step that this solver took
  std::vector<Vector3> forces;                   // one for each body
  Sketch sketch{};                               // of velocity and pressure, when asked for
  std::optional<Index3> diverged_cell;           // the first that is not finite, or supersonic
};

class Solver {
 public:
  virtual ~Solver() = default;

  // May return before the device has finished.
  virtual void advance(std::int64_t steps) = 0;
  virtual std::int64_t step() const = 0;

  virtual Measurement measure(bool with_sketch) const = 0;
  virtual std::vector<CellState> sample(const std::vector<Index3>& cells) = 0;

  // Velocity, pressure and label.
  virtual std::vector<FieldAccess> fields() const = 0;

  // The populations before collision. To restore them, call resume_at, then write every cell.
  virtual FieldAccess state() = 0;
  virtual void resume_at(std::int64_t step) = 0;
};

// What the bodies make of the grid. It is found on the host, before any device memory is taken.
struct Obstacles {
  geometry::Labels labels;
  Links links;

  explicit Obstacles(const Settings& settings)
      : labels(settings.grid, settings.bodies), links(find_links(settings, labels)) {}
};

std::unique_ptr<Solver> make_solver(const Settings& settings, const Obstacles& obstacles);

// Device bytes between snapshots.
double memory_needed(const Settings& settings, std::int64_t link_count);

}  // namespace kernos::lbm
