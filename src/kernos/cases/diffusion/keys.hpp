#pragma once

#include "kernos/cases/scene/picture_keys.hpp"
#include "kernos/cases/scene/scene.hpp"

namespace kernos::diffusion {

using deck::Key;
using deck::Range;

// A number for each cell, from a file.
struct FileKeys {
  deck::Schema& schema;
  std::string stem;
  std::string meaning;
  Key<io::Input> file = schema.file({stem + "file", meaning});
  Key<std::string> dataset =
      schema.text({stem + "dataset", "its dataset, in an HDF5 file that holds several"});
};

// The same for the background and for each geometry entry.
struct MaterialKeys {
  deck::Schema& schema;
  std::string table;
  std::string whose;
  Key<std::vector<double>> diffusivity = schema.numbers(
      {table + ".diffusivity", whose + " diffusivity; 0 for an insulator", "", Range::not_negative},
      deck::Type::per_axis);
  Key<std::vector<double>> conductivity = schema.numbers(
      {table + ".conductivity", "or its thermal conductivity", "", Range::not_negative},
      deck::Type::per_axis);
  Key<double> capacity =
      schema.number({table + ".capacity", "its heat capacity per volume, with a conductivity", "",
                     Range::positive});
  Key<double> decay =
      schema.number({table + ".decay", "its rate of first-order decay, per unit of time", "",
                     Range::not_negative});
};

struct Keys {
  deck::Schema& schema;
  Key<std::string> mode = schema.text({"diffusion.mode",
                                       "what to compute",
                                       "\"transient\"",
                                       Range::any,
                                       {"transient", "steady", "effective"}});
  Key<std::string> method = schema.text({"diffusion.method",
                                         "how to step in time",
                                         "\"explicit\"",
                                         Range::any,
                                         {"explicit", "implicit"}});
  Key<double> tolerance = schema.number(
      {"diffusion.tolerance",
       "of a solve's residual and imbalance; 1e-8, or 1e-6 in `effective` mode, when absent", "",
       Range::positive});
  Key<std::int64_t> max_iterations = schema.integer(
      {"diffusion.max_iterations", "a solve that needs more fails", "500", Range::positive});
  Key<std::vector<std::string>> axes = schema.texts(
      {"diffusion.axes", "in `effective` mode, only these axes", "", Range::any, {"x", "y", "z"}});
  cases::SceneKeys scene{schema, {"flux", "value", "convection", "inflow", "outflow", "periodic"}};

  MaterialKeys material{schema, "material", "the background's"};
  FileKeys diffusivity_field{schema, "material.diffusivity_", "a diffusivity for each cell"};
  FileKeys conductivity_field{schema, "material.conductivity_", "a conductivity for each cell"};
  FileKeys capacity_field{schema, "material.capacity_", "a capacity for each cell"};
  Key<Formula> source = schema.formula({"source.value", "what arises per volume and time", "0"});
  Key<Formula> initial_value = schema.formula({"initial.value", "the value at t = 0", "0"});
  FileKeys initial_field{schema, "initial.", "or the value in each cell, as from a snapshot"};

  Key<std::vector<Formula>> velocity =
      schema.formulas({"advection.velocity", "a steady flow that carries the value"});
  FileKeys velocity_field{schema, "advection.",
                          "or a snapshot of kernos-lbm, or the folder whose last snapshot it is"};
  Key<double> velocity_scale = schema.number({"advection.scale", "a factor on that flow", "1"});

  MaterialKeys body{schema, "geometry.*", "the body's"};
  Key<Formula> body_source = schema.formula({"geometry.*.source", "its source"});
  Key<Formula> body_initial = schema.formula({"geometry.*.initial", "its value at t = 0"});
  Key<Formula> body_value =
      schema.formula({"geometry.*.value", "in place of all these, the value that it is held at"});

  Key<double> center_weight = schema.number(
      {"diffusion.weights.center", "in place of a material: a step's weight on the cell itself"});
  std::array<Key<double>, face_count> neighbour_weights{
      weight("west", "lower x"),   weight("east", "higher x"),  weight("south", "lower y"),
      weight("north", "higher y"), weight("bottom", "lower z"), weight("top", "higher z")};

  Key<Formula> face_flux =
      schema.formula({"boundary.*.flux", "the flux into the domain through a `flux` face", "0"});
  Key<Formula> face_value =
      schema.formula({"boundary.*.value", "the value on a `value` face, or in an `inflow`"});
  Key<Formula> face_transfer =
      schema.formula({"boundary.*.h", "the transfer coefficient of a `convection` face"});
  Key<Formula> face_ambient = schema.formula({"boundary.*.ambient", "and the value beyond it"});

  Key<double> dt = schema.number(
      {"time.dt", "the time step; chosen when absent, or 1 with weights", "", Range::positive});

  Key<bool> flux = schema.boolean({"output.flux", "put the flux vector into snapshots", "true"});
  cases::PictureKeys pictures{schema, "breakthrough.png"};
  Key<std::string> value_unit = cases::unit_key(schema, "value", "°C");

  Key<double> weight(const std::string& name, const std::string& side) {
    return schema.number(
        {"diffusion.weights." + name, "the weight on the neighbour at " + side, "0"});
  }
};

}  // namespace kernos::diffusion
