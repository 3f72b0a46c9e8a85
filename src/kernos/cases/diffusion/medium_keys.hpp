// The keys of materials, sources and faces. A flow's deck has them too, in its tables for heat.
#pragma once

#include "kernos/cases/unit_names.hpp"
#include "kernos/deck/deck.hpp"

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

// Where they stand.
struct MediumPaths {
  std::string material, body, face;  // tables
  std::string source, initial;
  std::string initial_stem;  // of the keys of its file
  std::string surfaces;

  // Of a label's material.
  std::string table_of(std::size_t label) const {
    return label == 0 ? material : Key<bool>{body}[label - 1].path;
  }
};

struct MediumKeys {
  deck::Schema& schema;
  MediumPaths paths;

  MaterialKeys material{schema, paths.material, "the background's"};
  FileKeys diffusivity_field{schema, paths.material + ".diffusivity_",
                             "a diffusivity for each cell"};
  FileKeys conductivity_field{schema, paths.material + ".conductivity_",
                              "a conductivity for each cell"};
  FileKeys capacity_field{schema, paths.material + ".capacity_", "a capacity for each cell"};
  Key<Formula> source = schema.law({paths.source, "what arises per volume and time", "0"});
  Key<Formula> initial_value = schema.formula({paths.initial, "the value at t = 0", "0"});
  FileKeys initial_field{schema, paths.initial_stem,
                         "or the value in each cell, as from a snapshot"};
  Key<std::string> surfaces =
      schema.text({paths.surfaces,
                   "whether shapes and meshes cut the cells; `curved` when absent",
                   "",
                   Range::any,
                   {"curved", "staircase"}});

  MaterialKeys body{schema, paths.body, "the body's"};
  Key<Formula> body_source = schema.law({paths.body + ".source", "its source"});
  Key<Formula> body_power =
      schema.law({paths.body + ".power", "or the total of that, spread evenly"});
  Key<Formula> body_initial = schema.formula({paths.body + ".initial", "its value at t = 0"});
  Key<Formula> body_value = schema.formula(
      {paths.body + ".value", "in place of all these, the value that it is held at"});

  Key<std::vector<std::string>> contact_between =
      schema.texts({"contact.*.between", "the names of two bodies that touch, or `background`"});
  Key<double> contact_resistance = schema.number(
      {"contact.*.resistance", "the jump in the value across the contact, over the flux", "",
       Range::not_negative});

  Key<Formula> face_flux =
      schema.formula({paths.face + ".flux", "the flux into the domain through a `flux` face", "0"});
  Key<Formula> face_value =
      schema.formula({paths.face + ".value", "the value on a `value` face, or in an `inflow`"});
  Key<Formula> face_transfer =
      schema.formula({paths.face + ".h", "the transfer coefficient of a `convection` face"});
  Key<Formula> face_ambient = schema.formula({paths.face + ".ambient", "and the value beyond it"});
  Key<double> face_emissivity =
      schema.number({paths.face + ".emissivity", "with which it also radiates to that, in kelvin",
                     "", Range::not_negative});

  Key<std::string> value_unit = cases::unit_key(schema, "value", "°C");
};

}  // namespace kernos::diffusion
