#include "kernos/deck/geometry_keys.hpp"

#include <fmt/format.h>

namespace kernos::deck {
namespace {

geometry::Block read_box(Deck& deck, const GeometryKeys& keys, std::size_t k, int dimensions) {
  const geometry::Block box{read_vector(deck, keys.min[k], dimensions),
                            read_vector(deck, keys.max[k], dimensions)};
  for (int axis = 0; axis < dimensions; ++axis) {
    if (box.high[axis] <= box.low[axis]) {
      deck.refuse(keys.max[k].path, fmt::format("must be above min in {}", "xyz"[axis]));
    }
  }
  return box;
}

Vector3 read_direction(Deck& deck, const Key<std::vector<double>>& key) {
  Vector3 direction = read_vector(deck, key, 3);
  const double length = std::hypot(direction[0], direction[1], direction[2]);
  if (length == 0) deck.refuse(key.path, "has no direction");
  for (double& part : direction) part /= length;
  return direction;
}

geometry::Shape read_shape(Deck& deck, const GeometryKeys& keys, std::size_t k, int dimensions) {
  const std::string shape = deck.get(keys.shape[k]);
  if (shape == "box") return read_box(deck, keys, k, dimensions);
  const Vector3 centre = read_vector(deck, keys.center[k], dimensions);
  const double radius = deck.get(keys.radius[k]);
  if (shape == "sphere") return geometry::Sphere{centre, radius};
  geometry::Cylinder cylinder{centre, read_direction(deck, keys.axis[k]), radius};
  cylinder.length = deck.find(keys.length[k]).value_or(cylinder.length);
  return cylinder;
}

}  // namespace

BodyList read_bodies(Deck& deck, const GeometryKeys& keys, const Grid& grid) {
  if (deck.entry_count("geometry") > geometry::most_bodies) {
    deck.refuse("geometry", fmt::format("has more than {} entries", geometry::most_bodies));
  }
  BodyList bodies{read_names(deck, keys.name, "body"), {}};
  for (std::size_t k = 0; k < bodies.names.size(); ++k) {
    bodies.shapes.push_back(read_shape(deck, keys, k, grid.dimensions));
  }
  return bodies;
}

void refuse_invisible_bodies(const Deck& deck, const BodyList& bodies, const Grid& grid,
                             const geometry::Labels& labels) {
  for (std::size_t k = 0; k < bodies.names.size(); ++k) {
    if (labels.cells_with(static_cast<int>(k) + 1) > 0) continue;
    const geometry::Block bounds = geometry::bounds_of(bodies.shapes[k]);
    std::string reason = fmt::format(
        "it lies between cell centres, {:g} apart, or under later entries; refine the grid",
        grid.spacing[0]);
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const double low = grid.face_position(2 * axis);
      const double high = grid.face_position(2 * axis + 1);
      if (bounds.high[axis] > low && bounds.low[axis] < high) continue;
      reason =
          fmt::format("it spans {} from {:g} to {:g} and the domain {:g} to {:g}; check the units",
                      "xyz"[axis], bounds.low[axis], bounds.high[axis], low, high);
    }
    deck.refuse(fmt::format("geometry.{}", k),
                fmt::format("('{}') covers no cell: {}", bodies.names[k], reason));
  }
}

}  // namespace kernos::deck
