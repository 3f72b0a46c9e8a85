#include "kernos/cases/scene/meshes.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/scene/geometry_checks.hpp"
#include "kernos/cases/scene/geometry_files.hpp"
#include "kernos/formats/meshes/mesh_file.hpp"

namespace kernos::cases {
namespace {

geometry::Placement read_placement(deck::Deck& deck, const GeometryKeys& keys, std::size_t k) {
  Vector3 shift{};
  const std::vector<double> given_shift = deck.get(keys.translate[k]);
  if (given_shift.size() > 3) deck.refuse(keys.translate[k].path, "needs an entry for each axis");
  std::ranges::copy(given_shift, shift.begin());
  if (deck.get(keys.rotate[k]).size() != 3)
    deck.refuse(keys.rotate[k].path, "needs three angles; in 2D write [0, 0, angle]");
  if (deck.get(keys.scale[k]).size() == 2)
    deck.refuse(keys.scale[k].path, "needs one number or three");
  return {read_per_axis(deck, keys.scale[k], 3), read_vector(deck, keys.rotate[k], 3), shift};
}

void check_size(const deck::Deck& deck, const std::string& key, const geometry::Block& bounds,
                const Grid& grid) {
  const std::string advice = placement_advice(bounds, grid, true);
  if (!geometry::Mesh::is_in_reach(bounds, grid))
    deck.refuse(key, "reaches far outside the domain: " + advice);
  const double size = std::ranges::max(minus(bounds.high, bounds.low));
  if (size < 0.5 * std::ranges::min(grid.spacing))
    deck.refuse(key, "is smaller than a cell: " + advice);
  // A 2D domain takes a cut, so the depth says nothing.
  const Vector3 extent = minus(bounds.high, bounds.low);
  const double across = *std::max_element(extent.begin(), extent.begin() + grid.dimensions);
  if (across > 20 * std::max({grid.length(0), grid.length(1), grid.length(2)}))
    deck.warn(fmt::format("{} is far larger than the domain: {}", deck.quote(key), advice));
  if (size < 2 * std::ranges::min(grid.spacing))
    deck.warn(fmt::format("{} is under two cells across: {}", deck.quote(key), advice));
}

// A lid that is as large as the surface itself makes a solid that nobody drew.
void warn_of_wide_holes(const deck::Deck& deck, const std::string& key, const geometry::Mesh& mesh,
                        const Grid& grid) {
  double holes = 0;
  for (const geometry::Rim& rim : mesh.findings().open.rims) {
    // A building stands on a face of the domain, and needs no floor.
    bool is_in_the_open = true;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const double place = rim.centre[axis] - grid.origin[axis];
      is_in_the_open =
          is_in_the_open && std::min(place, grid.length(axis) - place) > grid.spacing[axis];
    }
    holes += is_in_the_open ? rim.area : 0;
  }
  if (holes == 0) return;
  double area = 0;
  for (const Triangle& triangle : mesh.triangles()) area += norm(geometry::normal_of(triangle)) / 2;
  if (holes < 0.6 * area) return;
  deck.warn(fmt::format(
      "{} has holes of {:.0f}% of its own area, and is filled up to them; if it is a wall of no "
      "thickness, set sheet = true",
      deck.quote(key), 100 * holes / area));
}

std::string summary_of(const geometry::Mesh& mesh) {
  const auto& [kept, repeated, flipped, open] = mesh.findings();
  const auto parts =
      std::ranges::count_if(mesh.part_names(), [](const auto& name) { return !name.empty(); });
  std::string text =
      fmt::format("{} triangles{}", kept, parts > 1 ? fmt::format(" in {} parts", parts) : "");
  if (repeated > 0) text += fmt::format(", and {} repeated ones left out", repeated);
  if (flipped > 0) text += fmt::format(", {} turned over", flipped);
  if (open.count == 0) return text + "; closed";
  return text + fmt::format("; {} open edges, {} of them in seams; {} rim{}", open.count,
                            open.in_seams, open.rims.size(), open.rims.size() == 1 ? "" : "s");
}

}  // namespace

PlacedMesh place_mesh(deck::Deck& deck, const GeometryKeys& keys, std::size_t k) {
  PlacedMesh placed{read_file(deck, keys.file[k], io::read_facets)};
  const geometry::Placement placement = read_placement(deck, keys, k);
  const auto [low, high] = geometry::bounds_of(placed.facets.triangles);
  for (int axis = 0; axis < 3 && io::is_read_in_single(deck.get(keys.file[k])); ++axis) {
    placed.rounding = std::max(placed.rounding,
                               0x1p-24 * std::max(-low[axis], high[axis]) * placement.scale[axis]);
  }
  geometry::place(placed.facets.triangles, placement);
  return placed;
}

geometry::Shape make_mesh(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                          PlacedMesh placed, const Grid& grid, geometry::Filling sheets) {
  const std::string key = keys.file[k].path;
  if (std::ssize(deck.get(keys.translate[k])) < grid.dimensions)
    deck.refuse(keys.translate[k].path, "needs an entry for each axis");
  check_size(deck, key, geometry::bounds_of(placed.facets.triangles), grid);
  if (placed.rounding > 0.02 * std::ranges::min(grid.spacing)) {
    deck.warn(fmt::format(
        "{} lies so far from its origin that its corners, which are read in single precision, move "
        "by up to {:.2g}; export it around its own middle, or as ASCII STL",
        deck.quote(key), placed.rounding));
  }
  const bool is_sheet = deck.find(keys.sheet[k]).value_or(false);
  if (is_sheet && deck.get(keys.invert[k]))
    deck.refuse(keys.sheet[k].path, "has no inside to invert; remove one of the two");
  const auto mesh = std::make_shared<const geometry::Mesh>(
      std::move(placed.facets), grid, is_sheet ? sheets : geometry::Filling::solid);
  if (!is_sheet) warn_of_wide_holes(deck, key, *mesh, grid);
  return {mesh};
}

std::vector<std::string> describe_meshes(const BodyList& bodies) {
  std::vector<std::string> lines;
  for (std::size_t k = 0; k < bodies.shapes.size(); ++k) {
    const geometry::Mesh* const mesh = bodies.shapes[k].mesh();
    if (mesh == nullptr) continue;
    lines.push_back(fmt::format("'{}': {}", bodies.names[k], summary_of(*mesh)));
    // Those of a vessel are its openings. Those of a body are mostly flaws.
    const std::span rims = mesh->findings().open.rims;
    const std::size_t most = bodies.shapes[k].is_inverted ? 200 : 8;
    for (const geometry::Rim& rim : rims.first(std::min(rims.size(), most))) {
      lines.push_back(fmt::format("  a rim at [{:.5g}], facing [{:.2f}], of area {:.4g}",
                                  fmt::join(rim.centre, ", "), fmt::join(rim.normal, ", "),
                                  rim.area));
    }
    if (rims.size() > most) lines.push_back(fmt::format("  and {} smaller", rims.size() - most));
  }
  return lines;
}

}  // namespace kernos::cases
