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
  Key<std::vector<Formula>> diffusivity =
      schema.law_per_axis({table + ".diffusivity", whose + " diffusivity; 0 for an insulator", "",
                           Range::not_negative});
  Key<std::vector<Formula>> conductivity = schema.law_per_axis(
      {table + ".conductivity", "or its thermal conductivity", "", Range::not_negative});
  Key<Formula> capacity = schema.law(
      {table + ".capacity", "its heat capacity per volume, with a conductivity; of `u` alone", "",
       Range::positive});
  Key<double> decay =
      schema.number({table + ".decay", "its rate of first-order decay, per unit of time", "",
                     Range::not_negative});
  Key<std::vector<double>> melting_range =
      schema.numbers({table + ".melting.range", "the values between which it melts"});
  Key<double> latent_heat =
      schema.number({table + ".melting.latent_heat", "the heat per volume that this takes", "",
                     Range::not_negative});
  Key<Formula> transfer = schema.formula({table + ".surface.h",
                                          "the transfer coefficient where it borders an insulator",
                                          "", Range::not_negative});
  Key<Formula> ambient =
      schema.formula({table + ".surface.ambient", "the value that this draws it to"});
  Key<Formula> flux = schema.formula({table + ".surface.flux", "a flux that enters there"});
  Key<double> emissivity = schema.number({table + ".surface.emissivity",
                                          "with which it radiates there to the ambient, in kelvin",
                                          "", Range::not_negative});
};

struct OpeningKeys {
  deck::Schema& schema;
  Key<std::string> name =
      schema.text({"opening.*.name", "the name in reports of an opening of the flow"});
  Key<std::string> type = schema.text({"opening.*.type",
                                       "which way the flow passes it; found when absent",
                                       "",
                                       Range::any,
                                       {"inflow", "outflow"}});
  Key<std::vector<double>> near =
      schema.numbers({"opening.*.near", "it is the one nearest this point"});
  Key<Formula> value = schema.formula({"opening.*.value", "the value of what enters"});
};

struct Keys {
  deck::Schema& schema;
  Key<std::string> mode = schema.text({"diffusion.mode",
                                       "what to compute",
                                       "\"transient\"",
                                       Range::any,
                                       {"transient", "steady", "effective", "electrode"}});
  Key<std::string> method = schema.text({"diffusion.method",
                                         "how to step in time",
                                         "\"explicit\"",
                                         Range::any,
                                         {"explicit", "implicit"}});
  Key<std::string> surfaces =
      schema.text({"diffusion.surfaces",
                   "whether shapes and meshes cut the cells; `curved` when absent",
                   "",
                   Range::any,
                   {"curved", "staircase"}});
  Key<double> tolerance =
      schema.number({"diffusion.tolerance",
                     "of a solve's residual and imbalance; 1e-8, or 1e-6 along axes, when absent",
                     "", Range::positive});
  Key<std::int64_t> max_iterations =
      schema.integer({"diffusion.max_iterations",
                      "a solve that needs more fails; with a flow the default is ten times this",
                      "500", Range::positive});
  Key<std::vector<std::string>> axes =
      schema.texts({"diffusion.axes",
                    "in `effective` or `electrode` mode, only these axes",
                    "",
                    Range::any,
                    {"x", "y", "z"}});
  cases::SceneKeys scene{schema, {"flux", "value", "convection", "inflow", "outflow", "periodic"}};

  MaterialKeys material{schema, "material", "the background's"};
  FileKeys diffusivity_field{schema, "material.diffusivity_", "a diffusivity for each cell"};
  FileKeys conductivity_field{schema, "material.conductivity_", "a conductivity for each cell"};
  FileKeys capacity_field{schema, "material.capacity_", "a capacity for each cell"};
  Key<Formula> source = schema.law({"source.value", "what arises per volume and time", "0"});
  Key<Formula> initial_value = schema.formula({"initial.value", "the value at t = 0", "0"});
  FileKeys initial_field{schema, "initial.", "or the value in each cell, as from a snapshot"};

  Key<std::vector<Formula>> velocity =
      schema.formulas({"advection.velocity", "a steady flow that carries the value"});
  FileKeys velocity_field{schema, "advection.",
                          "or a snapshot of kernos-lbm, or the folder whose last snapshot it is"};
  Key<double> velocity_scale = schema.number({"advection.scale", "a factor on that flow", "1"});

  MaterialKeys body{schema, "geometry.*", "the body's"};
  Key<Formula> body_source = schema.law({"geometry.*.source", "its source"});
  Key<Formula> body_power = schema.law({"geometry.*.power", "or the total of that, spread evenly"});
  Key<Formula> body_initial = schema.formula({"geometry.*.initial", "its value at t = 0"});
  Key<Formula> body_value =
      schema.formula({"geometry.*.value", "in place of all these, the value that it is held at"});

  Key<std::vector<std::string>> contact_between =
      schema.texts({"contact.*.between", "the names of two bodies that touch, or `background`"});
  Key<double> contact_resistance = schema.number(
      {"contact.*.resistance", "the jump in the value across the contact, over the flux", "",
       Range::not_negative});
  OpeningKeys opening{schema};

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
  Key<double> face_emissivity =
      schema.number({"boundary.*.emissivity", "with which it also radiates to that, in kelvin", "",
                     Range::not_negative});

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
