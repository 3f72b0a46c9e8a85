// Reads the openings: the entries of [[opening]], and the faces that work as one.
#pragma once

#include "kernos/cases/scene/values.hpp"
#include "kernos/lbm/openings/opening.hpp"

namespace kernos::lbm {

using deck::Key;
using deck::Range;

// What faces and openings both take.
struct OutletKeys {
  deck::Schema& schema;
  std::string table;

  Key<Formula> flow_rate =
      schema.formula({table + ".*.flow_rate",
                      "the volume that a `flow_rate` lets in per unit of time; of `t` alone"});
  Key<std::vector<double>> resistance = schema.numbers(
      {table + ".*.resistance", "a `windkessel`'s near and far one", "", Range::not_negative});
  Key<double> compliance = schema.number(
      {table + ".*.compliance", "a `windkessel`'s, between the two", "", Range::not_negative});
};

struct OpeningKeys {
  deck::Schema& schema;

  Key<std::string> name = schema.text({"opening.*.name", "the opening's name in reports"});
  Key<std::string> type = schema.text({"opening.*.type",
                                       "its condition",
                                       "",
                                       Range::any,
                                       {"velocity", "flow_rate", "pressure", "windkessel"}});
  Key<std::vector<double>> near =
      schema.numbers({"opening.*.near", "it is the open rim of a mesh that is nearest this point"});
  Key<std::string> part = schema.text(
      {"opening.*.part", "or this part of a mesh; `BODY/PART` where two meshes have the name"});
  Key<std::vector<double>> center =
      schema.numbers({"opening.*.center", "or a disc around this point"});
  Key<std::vector<double>> normal =
      schema.numbers({"opening.*.normal", "from the disc into the fluid"}, deck::Type::direction);
  Key<double> radius = schema.number({"opening.*.radius", "the disc's", "", Range::positive});
  Key<std::vector<Formula>> velocity =
      schema.formulas({"opening.*.velocity", "the velocity on a `velocity` opening"});
  Key<Formula> pressure =
      schema.formula({"opening.*.pressure",
                      "the pressure on a `pressure` opening, or behind a `windkessel`", "0"});
  OutletKeys outlet{schema, "opening"};
};

// The table that gives the k-th opening of the settings. Faces come last.
std::string key_of(const Opening& opening, std::size_t k);

struct Keys;
struct Problem;

// Once the faces and the bodies are known. It gives the meshes their lids.
void read_openings(deck::Deck& deck, const Keys& keys, Problem& problem);

}  // namespace kernos::lbm
