#pragma once

#include "kernos/cases/scene/domain.hpp"
#include "kernos/geometry/shape.hpp"

namespace kernos::cases {

struct GeometryKeys {
  deck::Schema& schema;
  bool is_for_flow = false;  // so that a body is a solid, and not what conducts
  Key<std::string> name = schema.text({"geometry.*.name", "the body's name in reports"});
  Key<std::string> shape =
      schema.text({"geometry.*.shape",
                   "its shape, where `stl` is any `mesh`; later entries paint over earlier ones",
                   "",
                   Range::any,
                   {"box", "sphere", "cylinder", "spheres", "mesh", "stl", "image"}});
  Key<bool> invert =
      schema.boolean({"geometry.*.invert", "the body is all that lies outside the shape", "false"});
  Key<std::vector<double>> min = schema.numbers({"geometry.*.min", "a box's low corner"});
  Key<std::vector<double>> max = schema.numbers({"geometry.*.max", "a box's high corner"});
  Key<std::vector<double>> center =
      schema.numbers({"geometry.*.center", "the centre of a sphere (a disc in 2D) or cylinder"});
  Key<double> radius =
      schema.number({"geometry.*.radius", "the radius of a sphere or cylinder, or of all `spheres`",
                     "", Range::positive});
  Key<std::vector<double>> axis =
      schema.numbers({"geometry.*.axis", "a cylinder's axis", "\"z\""}, deck::Type::direction);
  Key<double> length = schema.number(
      {"geometry.*.length", "a cylinder's length; endless when absent", "", Range::positive});

  Key<io::Input> file =
      schema.file({"geometry.*.file", "the file of `spheres`, a `mesh` or an `image`"});
  Key<std::vector<std::string>> columns =
      schema.texts({"geometry.*.columns",
                    "the centre's and then the radius's columns in a list of `spheres`, by name or "
                    "number from 1"});
  Key<std::vector<double>> scale = schema.numbers(
      {"geometry.*.scale", "first a `mesh` is scaled about its origin", "1", Range::positive},
      deck::Type::per_axis);
  Key<std::vector<double>> rotate =
      schema.numbers({"geometry.*.rotate",
                      "then it is turned by these degrees about x, y and z in turn", "[0, 0, 0]"});
  Key<std::vector<double>> translate =
      schema.numbers({"geometry.*.translate", "then it is moved", "[0, 0, 0]"});

  Key<bool> sheet = schema.boolean(
      {"geometry.*.sheet", "the `mesh` is a wall of no thickness, and not the skin of a solid"});
  Key<std::vector<double>> labels = schema.numbers(
      {"geometry.*.labels", "the values of an `image` that make the body; all but 0 when absent"},
      deck::Type::one_or_more);
  Key<std::vector<double>> range =
      schema.numbers({"geometry.*.range", "or the least and the greatest such value"});
  Key<std::vector<std::string>> colors =
      schema.texts({"geometry.*.colors", "or its colours, such as `\"#ff0000\"`"});
  Key<std::vector<std::int64_t>> offset = schema.integers(
      {"geometry.*.offset",
       "the cell of an image's first voxel, when it differs from the domain in size"});
  Key<std::vector<std::int64_t>> crop_min = schema.integers(
      {"geometry.*.crop.min", "an image is cut down to its voxels from this one, counted from 0",
       "", Range::not_negative});
  Key<std::vector<std::int64_t>> crop_max = schema.integers(
      {"geometry.*.crop.max", "up to this one, which is left out", "", Range::positive});
  Key<std::string> dataset =
      schema.text({"geometry.*.dataset", "the image in an HDF5 file that holds several"});
  Key<std::vector<std::int64_t>> size = schema.integers(
      {"geometry.*.size",
       "a raw image's voxels; when absent as in its name (`rock_80x60x40.raw`), or `domain.cells`",
       "", Range::positive});
  Key<std::string> type =
      schema.text({"geometry.*.type",
                   "a raw image's values",
                   "\"uint8\"",
                   Range::any,
                   {"uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"}});
  Key<std::string> byte_order = schema.text({"geometry.*.byte_order",
                                             "a raw image's byte order",
                                             "\"little\"",
                                             Range::any,
                                             {"little", "big"}});
};

// The values of an image that lie in its body and outside it, in words.
struct Phases {
  std::string inside, outside;
};

struct BodyList {
  std::vector<std::string> names;
  std::vector<geometry::Shape> shapes;
  std::map<std::size_t, Phases> phases{};  // by body
};

std::vector<std::string> read_body_names(deck::Deck& deck, const GeometryKeys& keys);

// Any but a mesh or an image.
geometry::Shape read_shape(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                           const Grid& grid);

inline std::string entry_path(std::size_t k) { return "geometry." + std::to_string(k); }

// Of unit length.
Vector3 read_direction(deck::Deck& deck, const Key<std::vector<double>>& key);

}  // namespace kernos::cases
