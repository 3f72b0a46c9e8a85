#pragma once

#include "kernos/deck/grid_keys.hpp"
#include "kernos/geometry/labels.hpp"

namespace kernos::deck {

struct GeometryKeys {
  Schema& schema;
  Key<std::string> name = schema.text({"geometry.*.name", "the body's name in reports"});
  Key<std::string> shape = schema.text({"geometry.*.shape",
                                        "its shape; later entries paint over earlier ones",
                                        "",
                                        Range::any,
                                        {"box", "sphere", "cylinder"}});
  Key<std::vector<double>> min = schema.numbers({"geometry.*.min", "a box's low corner"});
  Key<std::vector<double>> max = schema.numbers({"geometry.*.max", "a box's high corner"});
  Key<std::vector<double>> center =
      schema.numbers({"geometry.*.center", "the centre of a sphere (a disc in 2D) or cylinder"});
  Key<double> radius = schema.number(
      {"geometry.*.radius", "the radius of a sphere or cylinder", "", Range::positive});
  Key<std::vector<double>> axis =
      schema.numbers({"geometry.*.axis", "a cylinder's axis", "\"z\""}, Type::direction);
  Key<double> length = schema.number(
      {"geometry.*.length", "a cylinder's length; endless when absent", "", Range::positive});
};

struct BodyList {
  std::vector<std::string> names;
  std::vector<geometry::Shape> shapes;
};

BodyList read_bodies(Deck& deck, const GeometryKeys& keys, const Grid& grid);

// A body that covers no cell is a mistake, most often of units.
void refuse_invisible_bodies(const Deck& deck, const BodyList& bodies, const Grid& grid,
                             const geometry::Labels& labels);

}  // namespace kernos::deck
