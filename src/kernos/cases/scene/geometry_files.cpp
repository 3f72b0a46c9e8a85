#include "kernos/cases/scene/geometry_files.hpp"

#include <fmt/ranges.h>

#include <regex>

#include "kernos/cases/scene/geometry_checks.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/formats/images/image.hpp"
#include "kernos/formats/meshes/stl.hpp"
#include "kernos/formats/numbers.hpp"
#include "kernos/formats/points/reader.hpp"
#include "kernos/formats/tables/table.hpp"

namespace kernos::cases {
namespace {

// Puts the key in front of what a reader has to say.
template <class Read>
auto read_file(deck::Deck& deck, const Key<io::Input>& key, const Read& read) {
  const io::Input input = deck.get(key);
  try {
    return read(input);
  } catch (const InputError& error) {
    deck.refuse(key.path, fmt::format("is unusable: {}", error.what()));
  }
}

// An array's rows hold a centre, and perhaps a radius.
io::Table read_centres(const io::Input& input, int dimensions) {
  const io::Path& path = input.path;
  if (input.array) {
    const Shape& shape = input.array->shape();
    const bool fits = shape.size() == 2 && (shape[1] == dimensions || shape[1] == dimensions + 1);
    std::vector<double> values = io::finite_values(
        input, fits, fmt::format("(spheres, {}), or one more column for the radii", dimensions));
    return {{static_cast<int>(shape[1]), std::move(values)},
            {shape[1] > dimensions ? "radius" : "centre"}};
  }
  if (io::lower_case(path.extension().string()) != ".xyz") {
    return io::read_table(path, {{}, false, {}, {"r", "radius", "d", "diameter"}});
  }
  return {io::open_frames(path)->next().value_or(Frame{}).points, {"x", "y", "z"}};
}

Index3 read_index(deck::Deck& deck, const Key<std::vector<std::int64_t>>& key, std::int64_t third) {
  const std::vector<std::int64_t> values = deck.get(key);
  if (values.size() < 2 || values.size() > 3) deck.refuse(key.path, "needs two or three entries");
  if (std::ranges::any_of(values, [](auto value) {
        return value > most_cells_per_axis || value < -most_cells_per_axis;
      })) {
    deck.refuse(key.path,
                fmt::format("is beyond the limit of {} cells along an axis", most_cells_per_axis));
  }
  return {values[0], values[1], values.size() == 3 ? values[2] : third};
}

Index3 read_raw_size(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                     const DomainKeys& domain) {
  if (deck.has(keys.size[k].path)) return read_index(deck, keys.size[k], 1);
  const std::string name = deck.get(keys.file[k]).path.filename();
  if (std::smatch found;
      std::regex_search(name, found, std::regex(R"((\d{1,8})x(\d{1,8})x(\d{1,8}))"))) {
    return {std::stoll(found[1]), std::stoll(found[2]), std::stoll(found[3])};
  }
  if (deck.has(domain.cells.path)) return read_index(deck, domain.cells, 1);
  deck.refuse(
      keys.size[k].path,
      "is missing; a file that is not .tif, .png, .npy or .h5 is read as raw values, and needs it");
}

io::ImageOptions read_image_options(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                                    const DomainKeys& domain) {
  io::ImageOptions options;
  const io::ImageFormat format = io::format_of(deck.get(keys.file[k]));
  if (format == io::ImageFormat::hdf5) options.dataset = deck.find(keys.dataset[k]).value_or("");
  if (format != io::ImageFormat::raw) return options;
  options.raw_size = read_raw_size(deck, keys, k, domain);
  const std::string type = deck.get(keys.type[k]);
  options.raw_type = {type[0], std::stoi(type.substr(type.find('t') + 1)) / 8,
                      deck.get(keys.byte_order[k]) == "big"};
  return options;
}

std::string listed(const std::set<double>& values) {
  if (values.size() <= 20) return fmt::format("{:g}", fmt::join(values, ", "));
  return fmt::format("many values, from {:g} to {:g}", *values.begin(), *values.rbegin());
}

}  // namespace

geometry::Packing read_packing(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                               const Grid& grid) {
  const auto [points, columns, skipped, species] =
      read_file(deck, keys.file[k],
                [&](const io::Input& input) { return read_centres(input, grid.dimensions); });
  const std::optional<double> radius = deck.find(keys.radius[k]);
  const std::string last = io::lower_case(columns.back());
  const bool has_sizes = points.dimensions == grid.dimensions + 1 && !last.starts_with('z');
  if (points.size() == 0 || (points.dimensions != grid.dimensions && !has_sizes)) {
    deck.refuse(keys.file[k].path,
                fmt::format("has {} rows with the columns {}; it needs a sphere in each row: {} "
                            "coordinates, and perhaps a radius",
                            points.size(), fmt::join(columns, ", "), grid.dimensions));
  }
  if (!radius && !has_sizes)
    deck.refuse(keys.radius[k].path, "is missing, and the file has no column of radii; add either");

  std::vector<geometry::Sphere> spheres(points.size());
  for (std::int64_t n = 0; n < points.size(); ++n) {
    for (int axis = 0; axis < grid.dimensions; ++axis) spheres[n].centre[axis] = points.at(n, axis);
    spheres[n].radius =
        radius ? *radius : points.at(n, grid.dimensions) / (last.starts_with('d') ? 2 : 1);
    if (spheres[n].radius <= 0) {
      deck.refuse(keys.file[k].path,
                  fmt::format("gives sphere {} the radius {:g}; it must be above 0", n + 1,
                              spheres[n].radius));
    }
  }
  return {spheres, grid};
}

geometry::Mesh read_mesh(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                         const Grid& grid) {
  std::vector<Triangle> triangles = read_file(deck, keys.file[k], io::read_stl);
  Vector3 shift{};
  const std::vector<double> given_shift = deck.get(keys.translate[k]);
  if (std::ssize(given_shift) < grid.dimensions || given_shift.size() > 3)
    deck.refuse(keys.translate[k].path, "needs an entry for each axis");
  std::ranges::copy(given_shift, shift.begin());
  if (const std::size_t count = deck.get(keys.rotate[k]).size(); count != 3) {
    deck.refuse(keys.rotate[k].path, "needs three angles; in 2D write [0, 0, angle]");
  }
  if (deck.get(keys.scale[k]).size() == 2)
    deck.refuse(keys.scale[k].path, "needs one number or three");
  geometry::place(triangles, {read_per_axis(deck, keys.scale[k], 3),
                              read_vector(deck, keys.rotate[k], 3), shift});

  const geometry::Block bounds = geometry::bounds_of(triangles);
  for (int axis = 0; axis < 3; ++axis) {
    const double furthest =
        std::max(bounds.high[axis] - grid.origin[axis], grid.origin[axis] - bounds.low[axis]);
    if (!(furthest < geometry::Mesh::reach * grid.spacing[axis])) {
      deck.refuse(keys.file[k].path,
                  "reaches far outside the domain: " + placement_advice(bounds, grid, true));
    }
  }
  geometry::Mesh mesh(std::move(triangles), grid);
  if (const geometry::EdgeSurvey& edges = mesh.edges(); edges.open_edges > 0) {
    deck.refuse(
        keys.file[k].path,
        fmt::format(
            "is an open mesh, so it has no inside: {} edges lack a second triangle, one of them at "
            "({:.4g}); close its holes",
            edges.open_edges, fmt::join(edges.open_corner, ", ")));
  }
  return mesh;
}

Box place_image(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                const DomainKeys& domain) {
  const io::ImageOptions options = read_image_options(deck, keys, k, domain);
  const Box image{{}, read_file(deck, keys.file[k], [&](const io::Input& input) {
                    return io::size_of_image(input, options);
                  })};
  return deck.has(keys.offset[k].path) ? shifted(image, read_index(deck, keys.offset[k], 0))
                                       : image;
}

geometry::Voxels read_voxels(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                             const DomainKeys& domain, const Grid& grid, const Box& placed) {
  const std::vector<double> labels = deck.find(keys.labels[k]).value_or(std::vector<double>{});
  const std::vector<double> range = deck.find(keys.range[k]).value_or(std::vector<double>{});
  if (!range.empty() && (range.size() != 2 || range[0] > range[1] || !labels.empty())) {
    deck.refuse(keys.range[k].path, "must be [least, greatest], and come without labels");
  }
  const auto choose = [&](double value) {
    if (!range.empty()) return range[0] <= value && value <= range[1];
    return labels.empty() ? value != 0 : std::ranges::count(labels, value) > 0;
  };
  const io::ImageOptions options = read_image_options(deck, keys, k, domain);
  io::Mask mask = read_file(deck, keys.file[k], [&](const io::Input& input) {
    return io::read_mask(input, options, grid, placed, choose);
  });

  for (const double label : labels) {
    if (mask.values.contains(label) || !mask.has_all_values) continue;
    deck.refuse(keys.labels[k].path,
                fmt::format("names {:g}, but the image holds {}", label, listed(mask.values)));
  }
  const bool is_default = labels.empty() && range.empty();
  if (is_default && deck.is_implied() && mask.values.size() > 2) {
    deck.refuse(keys.labels[k].path,
                fmt::format("is missing, and the image holds {}; choose what conducts, as in --set "
                            "geometry.{}.labels={:g}",
                            listed(mask.values), k, *mask.values.begin()));
  }
  if (!mask.chooses_any || (is_default && mask.chooses_all)) {
    deck.refuse((range.empty() ? keys.labels : keys.range)[k].path,
                fmt::format("{}selects {} voxel; the image holds {}",
                            is_default ? "is missing, and all but 0 " : "",
                            mask.chooses_any ? "every" : "no", listed(mask.values)));
  }
  return {mask.box, std::move(mask.chosen), placed};
}

}  // namespace kernos::cases
