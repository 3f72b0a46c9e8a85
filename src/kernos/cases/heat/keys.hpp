#pragma once

#include "kernos/cases/diffusion/medium_keys.hpp"

namespace kernos::heat {

using deck::Key;
using deck::Range;

struct Keys {
  deck::Schema& schema;
  Key<std::string> face_type = schema.text(
      {"boundary.*.heat.type",
       "its condition for heat; when absent, it follows from whether it is open and has a `value`",
       "",
       Range::any,
       {"flux", "value", "convection", "inflow", "outflow"}});
  diffusion::MediumKeys medium{schema,
                               {"heat", "geometry.*.heat", "boundary.*.heat", "heat.source",
                                "heat.initial", "heat.initial_", "heat.surfaces"}};
  Key<double> expansion = schema.number(
      {"heat.expansion", "the share by which the density falls for each unit of the value"});
  Key<double> reference =
      schema.number({"heat.reference",
                     "the value without buoyancy; the middle of the fluid's start when absent"});
  Key<double> turbulent_prandtl =
      schema.number({"heat.turbulent_prandtl", "the eddy viscosity over the eddy diffusivity",
                     "0.85", Range::positive});
  Key<std::int64_t> every = schema.integer(
      {"heat.every", "the flow's steps for each of the heat's", "4", Range::positive});
};

}  // namespace kernos::heat
