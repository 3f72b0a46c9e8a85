// What a second fluid adds to a flow's settings, in the user's units.
#pragma once

#include "kernos/lbm/settings.hpp"

namespace kernos::two_fluids {

// Across an interface a fluid's fraction is 1 / (1 + exp(-distance in cells)). It goes from 0.12 to
// 0.88 within this many cells.
inline constexpr double interface_width = 4;
// How fast an interface regains that profile, in cells² a step, where the flow asks for no more.
inline constexpr double mobility = 0.02;
// Of a drop, in cells. The two sides of a smaller one share their profile, and it slowly dissolves.
inline constexpr int least_radius = 5;

struct SecondFluid {
  double density = 1;
  double viscosity = 1;  // kinematic
  double tension = 0;
  // Positive inside it. With a saturation, where it is greatest; if absent then, the pores' size
  // and the contact angle decide.
  std::optional<Formula> initial{};
  std::optional<double> saturation{};
  // In degrees, measured through this fluid: on the faces, and then on the bodies.
  std::vector<double> contact_angles{};
  // Of what comes in: by the faces, and then by the openings. If absent, as the cell beside has it.
  std::vector<std::optional<Formula>> fractions{};
};

// The first fluid's viscosity and `tau` set the time step.
struct Settings {
  lbm::Settings flow;
  SecondFluid second;

  // Faces and openings are numbered as one list of gates.
  int gate_count() const { return face_count + static_cast<int>(flow.openings.size()); }
  bool is_open(int gate) const {
    return gate >= face_count || (flow.is_boundary(gate) && flow.faces[gate].is_open());
  }
  bool is_closed() const {
    for (int gate = 0; gate < gate_count(); ++gate) {
      if (is_open(gate)) return false;
    }
    return true;
  }

  bool is_second_heavy() const { return second.density >= flow.density; }
  double heavy_density() const { return std::max(flow.density, second.density); }
  double light_density() const { return std::min(flow.density, second.density); }
};

}  // namespace kernos::two_fluids
