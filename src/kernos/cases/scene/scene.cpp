#include "kernos/cases/scene/scene.hpp"

#include <fmt/format.h>

#include "kernos/cases/scene/images.hpp"
#include "kernos/cases/scene/meshes.hpp"

namespace kernos::cases {
namespace {

// What is read before the grid, which may follow from it. By the entry's number.
struct BodyFiles {
  std::map<std::size_t, PlacedImage> images;
  std::map<std::size_t, PlacedMesh> meshes;
};

DomainDefaults domain_defaults(deck::Deck& deck, const SceneKeys& keys, const BodyFiles& files) {
  if (deck.has(keys.domain.margin.path)) {
    if (!files.images.empty())
      deck.refuse(keys.domain.margin.path,
                  "does not go with an image; give it cells and an offset");
    return fit_domain(deck, keys.domain, [&](const Grid& grid) {
      std::vector<geometry::Block> bounds;
      for (std::size_t k = 0; k < deck.entry_count("geometry"); ++k) {
        bounds.push_back(files.meshes.contains(k)
                             ? geometry::bounds_of(files.meshes.at(k).facets.triangles)
                             : geometry::bounds_of(read_shape(deck, keys.geometry, k, grid), grid));
      }
      return bounds;
    });
  }
  DomainDefaults defaults;
  if (files.images.empty()) return defaults;
  const PlacedImage& first = files.images.begin()->second;
  defaults.cells = first.cells.extents();
  if (deck.is_implied() && !deck.has(keys.domain.spacing.path))
    defaults.spacing = spacing_from_header(deck, first);
  return defaults;
}

// The cells whose centres the box holds, or along an axis where it holds none, the nearest.
Box read_region(deck::Deck& deck, const SceneKeys& keys, const Grid& grid) {
  Box cells = grid.domain();
  if (!deck.has(keys.region_min.path) && !deck.has(keys.region_max.path)) return cells;
  const Vector3 low = read_vector(deck, keys.region_min, grid.dimensions);
  const Vector3 high = read_vector(deck, keys.region_max, grid.dimensions);
  const Vector3 inset = times(grid.spacing, 0.5 - 1e-9);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (high[axis] < std::max(low[axis], grid.face_position(2 * axis)) ||
        low[axis] > grid.face_position(2 * axis + 1)) {
      deck.refuse(keys.region_max.path,
                  fmt::format("and its min hold nothing of the domain along {}", "xyz"[axis]));
    }
    cells.low[axis] = grid.cell_of(plus(low, inset))[axis];
    cells.high[axis] = grid.cell_of(minus(high, inset))[axis] + 1;
    if (cells.extent(axis) > 0) continue;
    cells.low[axis] = grid.cell_of(between(low, high, 0.5))[axis];
    cells.high[axis] = cells.low[axis] + 1;
  }
  return cells;
}

}  // namespace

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

Scene read_scene(deck::Deck& deck, const SceneKeys& keys, geometry::Filling sheets) {
  define_waveforms(deck, keys.waveforms);
  Scene scene;
  scene.bodies.names = read_body_names(deck, keys.geometry);
  BodyFiles files;
  for (std::size_t k = 0; k < scene.bodies.names.size(); ++k) {
    const std::string shape = deck.get(keys.geometry.shape[k]);
    if (shape == "image") files.images.emplace(k, place_image(deck, keys.geometry, k, keys.domain));
    if (shape == "mesh" || shape == "stl")
      files.meshes.emplace(k, place_mesh(deck, keys.geometry, k));
  }
  const DomainDefaults defaults = domain_defaults(deck, keys, files);
  if (defaults.spacing) scene.header_unit = files.images.begin()->second.image.header.unit;
  scene.has_spacing = defaults.spacing || deck.has(keys.domain.spacing.path);
  const Grid& grid = scene.grid = read_grid(deck, keys.domain, keys.face_type, defaults);
  for (std::size_t k = 0; k < scene.bodies.names.size(); ++k) {
    geometry::Shape& shape = scene.bodies.shapes.emplace_back();
    if (files.images.contains(k)) {
      ImageBody body = read_voxels(deck, keys.geometry, k, grid, files.images.at(k),
                                   read_subdivision(deck, keys.domain, grid.dimensions));
      shape = {std::make_shared<const geometry::Voxels>(std::move(body.voxels))};
      scene.bodies.phases[k] = body.phases;
    } else if (files.meshes.contains(k)) {
      shape = make_mesh(deck, keys.geometry, k, std::move(files.meshes.at(k)), grid, sheets);
    } else {
      shape = read_shape(deck, keys.geometry, k, grid);
    }
    shape.is_inverted = deck.get(keys.geometry.invert[k]);
  }
  scene.is_fitted = deck.has(keys.domain.margin.path);
  scene.snapshot_cells = read_region(deck, keys, grid);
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
