#include "kernos/cases/scene/geometry_keys.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/scene/geometry_files.hpp"
#include "kernos/geometry/labels.hpp"

namespace kernos::cases {
namespace {

geometry::Block read_box(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                         int dimensions) {
  const geometry::Block box{read_vector(deck, keys.min[k], dimensions),
                            read_vector(deck, keys.max[k], dimensions)};
  for (int axis = 0; axis < dimensions; ++axis) {
    if (box.high[axis] <= box.low[axis]) {
      deck.refuse(keys.max[k].path, fmt::format("must be above min in {}", "xyz"[axis]));
    }
  }
  return box;
}

}  // namespace

Vector3 read_direction(deck::Deck& deck, const Key<std::vector<double>>& key) {
  const Vector3 direction = read_vector(deck, key, 3);
  if (norm(direction) == 0) deck.refuse(key.path, "has no direction");
  return times(direction, 1 / norm(direction));
}

geometry::Shape read_shape(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                           const Grid& grid) {
  const std::string shape = deck.get(keys.shape[k]);
  if (shape == "spheres")
    return {std::make_shared<const geometry::Packing>(read_packing(deck, keys, k, grid))};
  if (shape == "box") return {read_box(deck, keys, k, grid.dimensions)};
  const Vector3 centre = read_vector(deck, keys.center[k], grid.dimensions);
  const double radius = deck.get(keys.radius[k]);
  if (shape == "sphere") return {geometry::Sphere{centre, radius}};
  geometry::Cylinder cylinder{centre, read_direction(deck, keys.axis[k]), radius};
  cylinder.length = deck.find(keys.length[k]).value_or(cylinder.length);
  return {cylinder};
}

std::vector<std::string> read_body_names(deck::Deck& deck, const GeometryKeys& keys) {
  if (deck.entry_count("geometry") > geometry::most_bodies)
    deck.refuse("geometry", fmt::format("has more than {} entries", geometry::most_bodies));
  return read_names(deck, keys.name, "body");
}

}  // namespace kernos::cases
