// Steady creeping flow through the pores of a sample, one axis at a time. It solves for the state
// at which TRT steps would come to rest, without taking them. Everything here is in the user's
// units.
#pragma once

#include "kernos/lbm/solver.hpp"
#include "kernos/linear/convergence.hpp"

namespace kernos::lbm {

// Of the settings only the grid, the precision, the bodies and their walls count.
struct Sample : Obstacles {
  Settings settings;

  explicit Sample(Settings given)
      : Obstacles(given, LinksFor::creeping_flow), settings(std::move(given)) {}
};

// Pores are connected if a path through the faces of cells leads along a whole axis.
struct PoreSpace {
  double specific_surface = 0;  // the bodies' area over the domain's volume
  double connected_porosity = 0;
  Vector3 connected_along{};
};

// The flow that a fall of pressure along one axis drives.
struct Seepage {
  Vector3 permeability{};     // a column of the tensor
  double error = 0;           // of its entry on that axis, relative; the others' is about its root
  double velocity_error = 0;  // its mean, over the mean speed
  std::int64_t steps = 0;
  double tortuosity = 0;  // the mean speed over the mean velocity
  // Throats are one or two cells wide. These are their shares of the flow, in the section where
  // that is largest, and of the resistance.
  double throat_flow = 0, throat_resistance = 0;
};

// With several ranks, all of them make each call.
class CreepingSolver {
 public:
  virtual ~CreepingSolver() = default;

  virtual const PoreSpace& pore_space() const = 0;

  // The tolerance is on Seepage::error, and on the square of the velocity's.
  virtual Seepage solve(int axis, const linear::Stopping& stopping) = 0;

  // The latest velocity and pressure, for a mean velocity and a dynamic viscosity of 1. To restore
  // them, call resume_after and write both.
  virtual std::vector<FieldAccess> fields() const = 0;
  virtual void resume_after(int axis) = 0;
};

// The sample must outlive it.
std::unique_ptr<CreepingSolver> make_creeping_solver(const Sample& sample);

// Device bytes, if all pores are connected.
double memory_needed(const Sample& sample);

}  // namespace kernos::lbm
