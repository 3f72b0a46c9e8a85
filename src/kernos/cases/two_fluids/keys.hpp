#pragma once

#include "kernos/deck/schema.hpp"

namespace kernos::two_fluids {

using deck::Key;
using deck::Range;

struct Keys {
  deck::Schema& schema;
  Key<double> density =
      schema.number({"second_fluid.density", "the second fluid's density", "", Range::positive});
  Key<double> viscosity =
      schema.number({"second_fluid.viscosity", "its kinematic viscosity", "", Range::positive});
  Key<double> tension = schema.number(
      {"second_fluid.tension", "the surface tension between the two", "", Range::not_negative});
  Key<double> contact_angle = schema.number(
      {"second_fluid.contact_angle",
       "in degrees, measured through the second fluid, from 30 (it wets) to 150", "90"});
  Key<Formula> initial = schema.formula(
      {"second_fluid.initial", "positive where it is at t = 0; it is nowhere when absent"});
  Key<double> saturation = schema.number(
      {"second_fluid.saturation",
       "the share of the pores that it fills at t = 0: where `initial` is greatest, or else by "
       "their width"});
  Key<double> face_angle =
      schema.number({"boundary.*.contact_angle", "a `wall`'s own, with two fluids"});
  Key<double> body_angle = schema.number({"geometry.*.contact_angle", "its own, with two fluids"});
  Key<Formula> face_fraction = schema.formula(
      {"boundary.*.fraction",
       "the second fluid's share of what comes in; when absent 0, but on a `pressure` face that "
       "of the cell beside it"});
  Key<Formula> opening_fraction = schema.formula({"opening.*.fraction", "as on a face"});
};

}  // namespace kernos::two_fluids
