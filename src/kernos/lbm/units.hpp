#pragma once

#include "kernos/lbm/settings.hpp"

namespace kernos::lbm {

inline constexpr double lattice_sound_speed = 0.5773502691896258;

// What one lattice unit is in the user's units.
struct Units {
  double length;
  double time;
  double velocity;
  double acceleration;
  double mass;
  double force;
  double pressure_per_density;

  // The pressure at lattice density 1: the outlets' mean. Only differences drive the flow, so an
  // absolute pressure such as 101,325 Pa must not count as compression.
  double base_pressure;

  explicit Units(const Settings& settings);

  constexpr double pressure(double excess_density) const {
    return base_pressure + excess_density * pressure_per_density;
  }
  constexpr double excess_density(double pressure) const {
    return (pressure - base_pressure) / pressure_per_density;
  }
};

// The relaxation time at which `velocity` becomes `lattice_velocity`.
double tau_for(double lattice_velocity, double velocity, double viscosity, double spacing);

// Of the odd moments.
double odd_tau(const Settings& settings);

// 3/16, which puts walls exactly half-way in Poiseuille flow. Below tau = 0.6 it falls, because it
// would make the odd moments relax so slowly that inlets and wakes go unstable.
double default_magic(double tau);

}  // namespace kernos::lbm
