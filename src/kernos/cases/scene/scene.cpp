#include "kernos/cases/scene/scene.hpp"

#include <fmt/format.h>

#include "kernos/cases/scene/images.hpp"

namespace kernos::cases {

void Duration::require_end(const deck::Deck& deck) const {
  if (!has_end()) deck.refuse("time.steps", "is missing; give it or time.end");
}

std::int64_t Duration::step_count(const deck::Deck& deck, double dt) const {
  if (!end) return steps.value_or(0);
  // The allowance keeps 0.3 / 0.1 from becoming four steps.
  const double to_end = std::ceil(*end / dt * (1 - 1e-12));
  if (steps && static_cast<double>(*steps) <= to_end) return *steps;
  if (!(to_end < 1e15)) {
    deck.refuse("time.end",
                fmt::format("takes {:.3g} steps of {:.3g}; check the units", to_end, dt));
  }
  return static_cast<std::int64_t>(to_end);
}

Scene read_scene(deck::Deck& deck, const SceneKeys& keys) {
  Scene scene;
  scene.bodies.names = read_body_names(deck, keys.geometry);
  std::map<std::size_t, PlacedImage> images;
  for (std::size_t k = 0; k < scene.bodies.names.size(); ++k) {
    if (deck.get(keys.geometry.shape[k]) == "image")
      images.emplace(k, place_image(deck, keys.geometry, k, keys.domain));
  }
  DomainDefaults defaults;
  if (!images.empty()) {
    const PlacedImage& first = images.begin()->second;
    defaults.cells = first.cells.extents();
    if (deck.is_implied() && !deck.has(keys.domain.spacing.path))
      defaults.spacing = spacing_from_header(deck, first);
  }
  const Grid& grid = scene.grid = read_grid(deck, keys.domain, keys.face_type, defaults);
  for (std::size_t k = 0; k < scene.bodies.names.size(); ++k) {
    scene.bodies.shapes.push_back(
        images.contains(k) ? geometry::Shape{std::make_shared<const geometry::Voxels>(
                                 read_voxels(deck, keys.geometry, k, grid, images.at(k)))}
                           : read_shape(deck, keys.geometry, k, grid));
    scene.bodies.shapes.back().is_inverted = deck.get(keys.geometry.invert[k]);
  }
  for (int face = 0; face < 2 * grid.dimensions; ++face)
    scene.face_types[face] = deck.get(keys.face_type[face_names[face]]);
  scene.probes.names = read_names(deck, keys.probes.name, "probe");
  for (std::size_t k = 0; k < scene.probes.names.size(); ++k)
    scene.probes.points.push_back(read_position(deck, keys.probes.at[k], grid));
  scene.duration = {deck.find(keys.time.steps), deck.find(keys.time.end),
                    deck.find(keys.time.steady)};
  return scene;
}

}  // namespace kernos::cases
