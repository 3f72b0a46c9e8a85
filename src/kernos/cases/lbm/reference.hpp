// The scales behind Re, Cd and Cl.
#pragma once

#include "kernos/cases/lbm/keys.hpp"
#include "kernos/lbm/settings.hpp"

namespace kernos::lbm {

struct Reference {
  std::optional<double> velocity;
  double length = 1;
  std::optional<double> area;
  std::optional<double> reynolds;
  std::optional<double> force;  // at which a coefficient is 1
  double top_speed = 0;         // that the deck mentions anywhere
  Vector3 drag{1, 0, 0};
  Vector3 lift{0, 1, 0};
  bool is_lift_given = false;
  Vector3 pressure_drop{};  // its peak, between opposite faces
};

// Also tries the deck's formulas at times up to `end`.
Reference read_reference(deck::Deck& deck, const Keys& keys, const Settings& settings, double end);

}  // namespace kernos::lbm
