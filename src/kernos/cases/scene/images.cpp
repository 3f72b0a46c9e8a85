#include "kernos/cases/scene/images.hpp"

#include <fmt/ranges.h>

#include <regex>

#include "kernos/cases/scene/geometry_files.hpp"
#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/formats/images/colours.hpp"

namespace kernos::cases {
namespace {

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
  deck.refuse(keys.size[k].path,
              "is missing; a file that is not .tif, .png, .npy, .h5, .mhd or .nrrd is read as raw "
              "values, and needs it");
}

io::ImageOptions read_image_options(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                                    const DomainKeys& domain) {
  io::ImageOptions options;
  const io::ImageFormat format = io::format_of(deck.get(keys.file[k]));
  if (format == io::ImageFormat::hdf5) options.dataset = deck.find(keys.dataset[k]).value_or("");
  if (format != io::ImageFormat::raw) return options;
  if (io::Path path = deck.get(keys.file[k]).path;
      path.extension() == ".gz" && io::format_of(path.replace_extension()) != format &&
      !std::filesystem::is_directory(path))
    deck.refuse(keys.file[k].path, "is gzipped, which only a raw image may be; unpack it");
  options.raw_size = read_raw_size(deck, keys, k, domain);
  const std::string type = deck.get(keys.type[k]);
  options.raw_type = {type[0], std::stoi(type.substr(type.find('t') + 1)) / 8,
                      deck.get(keys.byte_order[k]) == "big"};
  return options;
}

// More than this many values are the levels of a scan, and no labels.
constexpr std::size_t most_labels = 20;

std::string spelled(double value) {
  return io::is_colour(value) ? fmt::format("#{:06x}", static_cast<int>(io::code_of(value)))
                              : fmt::format("{:g}", value);
}

std::array<double, 2> extremes_of(const std::set<double>& values) {
  const auto [least, greatest] = std::ranges::minmax(values, {}, io::brightness_of);
  return {io::brightness_of(least), io::brightness_of(greatest)};
}

std::string listed(const std::set<double>& values) {
  if (values.size() > most_labels)
    return fmt::format("many values, from {:g}", fmt::join(extremes_of(values), " to "));
  std::vector<std::string> words;
  std::ranges::transform(values, std::back_inserter(words), spelled);
  return fmt::format("{}", fmt::join(words, ", "));
}

// The voxels that make the body.
struct VoxelChoice {
  std::vector<double> labels, range, colours;

  bool is_default() const { return labels.empty() && range.empty() && colours.empty(); }

  bool operator()(double value) const {
    if (is_default()) return value != 0;
    const double level = io::brightness_of(value);
    if (!range.empty()) return range[0] <= level && level <= range[1];
    return std::ranges::count(labels, level) + std::ranges::count(colours, io::code_of(value)) > 0;
  }
};

VoxelChoice read_choice(deck::Deck& deck, const GeometryKeys& keys, std::size_t k) {
  VoxelChoice choice{deck.find(keys.labels[k]).value_or(std::vector<double>{}),
                     deck.find(keys.range[k]).value_or(std::vector<double>{}),
                     {}};
  for (const std::string& colour : deck.find(keys.colors[k]).value_or(std::vector<std::string>{})) {
    if (!std::regex_match(colour, std::regex("#[0-9a-fA-F]{6}")))
      deck.refuse(keys.colors[k].path, "must be written as in \"#ff8000\"");
    choice.colours.push_back(std::stoi(colour.substr(1), nullptr, 16));
  }
  const std::vector<double>& range = choice.range;
  if (!range.empty() && (range.size() != 2 || range[0] > range[1] || !choice.labels.empty() ||
                         !choice.colours.empty())) {
    deck.refuse(keys.range[k].path, "must be [least, greatest], and come without labels or colors");
  }
  return choice;
}

// Each label and each colour must name one of the image's values.
void check_names(const deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                 const VoxelChoice& choice, const io::Mask& mask) {
  for (const double label : choice.labels) {
    const auto count = std::ranges::count(mask.values, label, io::brightness_of);
    if (count == 1 || (count == 0 && !mask.has_all_values)) continue;
    deck.refuse(
        keys.labels[k].path,
        fmt::format("names {:g}, but the image holds {}{}", label, listed(mask.values),
                    count > 1 ? fmt::format(", and {} of those are that bright; choose with {}",
                                            count, keys.colors[k].path)
                              : ""));
  }
  for (const double colour : choice.colours) {
    if (!mask.has_all_values || std::ranges::count(mask.values, colour, io::code_of) > 0) continue;
    deck.refuse(keys.colors[k].path, fmt::format("names #{:06x}, but the image holds {}",
                                                 static_cast<int>(colour), listed(mask.values)));
  }
}

// What to add to the command, for an image with more than two values.
std::string example_choice(const GeometryKeys& keys, std::size_t k,
                           const std::set<double>& values) {
  const auto [least, greatest] = extremes_of(values);
  if (values.size() > most_labels) {
    const double middle = (least + greatest) / 2;
    return fmt::format("a grey scan needs a threshold, as in --set '{}=[{:g}, {:g}]'",
                       keys.range[k].path, keys.is_for_flow ? middle : least,
                       keys.is_for_flow ? greatest : middle);
  }
  const std::string advice = keys.is_for_flow ? "choose the solid" : "choose what conducts";
  const double last = *values.rbegin();
  if (io::is_colour(last))
    return fmt::format("{}, as in --set '{}={}'", advice, keys.colors[k].path, spelled(last));
  if (!keys.is_for_flow)
    return fmt::format("{}, as in --set {}={:g}", advice, keys.labels[k].path, least);
  return fmt::format("{}, as in --set '{}=[{:g}]'", advice, keys.labels[k].path,
                     fmt::join(std::next(values.begin()), values.end(), ", "));
}

Phases phases_of(const std::set<double>& values, const VoxelChoice& choice, bool is_inverted) {
  std::array<std::set<double>, 2> sides;
  for (const double value : values) sides[choice(value) != is_inverted ? 0 : 1].insert(value);
  return {listed(sides[0]), listed(sides[1])};
}

Box read_crop(deck::Deck& deck, const GeometryKeys& keys, std::size_t k, const Index3& size) {
  Box crop{{}, size};
  if (deck.has(keys.crop_min[k].path)) crop.low = read_index(deck, keys.crop_min[k], 0);
  if (deck.has(keys.crop_max[k].path)) crop.high = read_index(deck, keys.crop_max[k], size[2]);
  const bool is_beyond = overlap(crop, {{}, size}).high != crop.high;
  if (is_beyond || crop.size() == 0) {
    deck.refuse((is_beyond ? keys.crop_max : keys.crop_min)[k].path,
                fmt::format("{} the image's {} voxels along x, y and z",
                            is_beyond ? "lies beyond" : "must lie below the max, and within",
                            fmt::join(size, " x ")));
  }
  return crop;
}

// A deck's coordinates stay as they are, so its cells can only be compared with the voxels.
void warn_of_stretch(const deck::Deck& deck, const std::string& path, const Grid& grid,
                     const Vector3& voxel) {
  bool is_stretched = false;
  for (int axis = 1; axis < grid.dimensions && voxel[0] > 0; ++axis) {
    const double ratio = voxel[axis] / voxel[0] * grid.spacing[0] / grid.spacing[axis];
    is_stretched = is_stretched || (ratio > 0 && std::abs(ratio - 1) > 0.01);
  }
  if (!is_stretched) return;
  deck.warn(fmt::format(
      "{} has voxels of {:g} by its header, but the cells are {:g}, which distorts it; set "
      "domain.spacing to match, or for a flow resample the image to cubes",
      deck.quote(path), fmt::join(leading(voxel, grid), " x "),
      fmt::join(leading(grid.spacing, grid), " x ")));
}

}  // namespace

PlacedImage place_image(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                        const DomainKeys& domain) {
  const io::ImageOptions options = read_image_options(deck, keys, k, domain);
  const io::Image image = read_file(
      deck, keys.file[k], [&](const io::Input& input) { return io::open_image(input, options); });
  for (const std::string& doubt : image.header.doubts) deck.warn(doubt);
  const Index3 offset =
      deck.has(keys.offset[k].path) ? read_index(deck, keys.offset[k], 0) : Index3{};
  const Box crop = read_crop(deck, keys, k, image.header.size);
  return {image, crop, shifted(Box{{}, crop.extents()}, offset)};
}

std::optional<Vector3> spacing_from_header(const deck::Deck& deck, const PlacedImage& placed) {
  Vector3 voxel = placed.image.header.voxel_size;
  if (voxel[0] == 0 || voxel[1] == 0) return std::nullopt;
  if (voxel[2] > 0) return voxel;
  // ImageJ also leaves out a depth that is 1.
  if (placed.cells.extent(2) > 1 && voxel[0] != 1) {
    deck.warn(
        fmt::format("{}: its header gives pixels of {:g} x {:g} but no depth, which is taken "
                    "to be {:g}; if it is not, set domain.spacing",
                    placed.image.input.path.string(), voxel[0], voxel[1], voxel[0]));
  }
  voxel[2] = voxel[0];
  return voxel;
}

ImageBody read_voxels(deck::Deck& deck, const GeometryKeys& keys, std::size_t k, const Grid& grid,
                      const PlacedImage& placed, const Index3& parts) {
  const Box cells = io::subdivided(placed.cells, parts);
  Index3 whole_cells{};
  Vector3 cell_size{};
  for (int axis = 0; axis < 3; ++axis) {
    whole_cells[axis] = grid.cells[axis] / parts[axis];
    cell_size[axis] = placed.image.header.voxel_size[axis] / static_cast<double>(parts[axis]);
  }
  if (!deck.has(keys.offset[k].path) && cells != grid.domain()) {
    deck.refuse(keys.file[k].path,
                fmt::format("has {} voxels, but the domain has {} cells; remove domain.cells, or "
                            "place the image with offset",
                            fmt::join(placed.cells.high, " x "), fmt::join(whole_cells, " x ")));
  }
  warn_of_stretch(deck, keys.file[k].path, grid, cell_size);
  const VoxelChoice choice = read_choice(deck, keys, k);
  io::Mask mask = read_file(deck, keys.file[k], [&](const io::Input& /*opened*/) {
    return io::read_mask(placed.image, grid, {placed.voxels, cells}, choice);
  });
  check_names(deck, keys, k, choice, mask);
  const bool is_scan = mask.values.size() > most_labels;
  if (choice.is_default() && mask.values.size() > 2 &&
      (deck.is_implied() || (is_scan && mask.chooses_all))) {
    deck.refuse((is_scan ? keys.range : keys.labels)[k].path,
                fmt::format("is missing, and the image holds {}; {}", listed(mask.values),
                            example_choice(keys, k, mask.values)));
  }
  if (!mask.chooses_any || (choice.is_default() && mask.chooses_all)) {
    deck.refuse((choice.range.empty() ? keys.labels : keys.range)[k].path,
                fmt::format("{}selects {} voxel; the image holds {}",
                            choice.is_default() ? "is missing, and all but 0 " : "",
                            mask.chooses_any ? "every" : "no", listed(mask.values)));
  }
  return {{mask.box, std::move(mask.chosen), cells},
          phases_of(mask.values, choice, deck.get(keys.invert[k]))};
}

}  // namespace kernos::cases
