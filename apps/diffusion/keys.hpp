#pragma once

#include "kernos/deck/grid_keys.hpp"

namespace kernos::diffusion {

struct Keys {
  template <class Value>
  using Key = deck::Key<Value>;
  using Range = deck::Range;

  deck::Schema& schema;
  deck::DomainKeys domain{schema};

  Key<std::vector<double>> diffusivity =
      schema.numbers({"material.diffusivity", "the diffusivity; or give a conductivity, or weights",
                      "", Range::not_negative},
                     deck::Type::per_axis);
  Key<std::vector<double>> conductivity =
      schema.numbers({"material.conductivity", "the thermal conductivity", "", Range::not_negative},
                     deck::Type::per_axis);
  Key<double> capacity =
      schema.number({"material.capacity", "the heat capacity per volume, with a conductivity", "",
                     Range::positive});
  Key<Formula> initial_value = schema.formula({"initial.value", "the value at t = 0", "0"});

  Key<double> center_weight = schema.number(
      {"diffusion.weights.center", "in place of a material: a step's weight on the cell itself"});
  std::array<Key<double>, face_count> neighbour_weights{
      weight("west", "lower x"),   weight("east", "higher x"),  weight("south", "lower y"),
      weight("north", "higher y"), weight("bottom", "lower z"), weight("top", "higher z")};

  Key<std::string> face_type = schema.text({"boundary.*.type",
                                            "the condition on a face: `xmin`, `xmax` ... `zmax`",
                                            "\"flux\"",
                                            Range::any,
                                            {"flux", "value", "periodic"}});
  Key<Formula> face_flux =
      schema.formula({"boundary.*.flux", "the flux into the domain through a `flux` face", "0"});
  Key<Formula> face_value = schema.formula({"boundary.*.value", "the value on a `value` face"});

  deck::TimeKeys time{schema};
  Key<double> dt =
      schema.number({"time.dt", "the time step; when absent a stable one, or 1 with weights", "",
                     Range::positive});
  deck::ProbeKeys probes{schema};

  Key<double> weight(const std::string& name, const std::string& side) {
    return schema.number(
        {"diffusion.weights." + name, "the weight on the neighbour at " + side, "0"});
  }
};

}  // namespace kernos::diffusion
