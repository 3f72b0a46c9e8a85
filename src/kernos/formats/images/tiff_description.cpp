#include "kernos/formats/images/tiff_description.hpp"

#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "kernos/core/errors.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::io {
namespace {

struct Extent {
  double count;
  std::string name;  // "slices", or whatever else the file calls it
};

// Writers often call a stack's one axis channels or frames, so that is read as z. With up to
// `suspect` entries it may really be what it is called.
StackDescription stack_along(std::vector<Extent> extents, double suspect, const Path& path) {
  std::erase_if(extents, [](const Extent& extent) { return !(extent.count > 1); });
  if (extents.empty()) return {1};
  std::vector<std::string> counts;
  counts.reserve(extents.size());
  for (const auto& [count, name] : extents) counts.push_back(fmt::format("{} {}", count, name));
  if (extents.size() > 1) {
    throw InputError(fmt::format("{}: is a hyperstack of {}; save one channel of one frame",
                                 path.string(), fmt::join(counts, " x ")));
  }
  StackDescription stack{static_cast<std::int64_t>(std::min(extents[0].count, 1e15))};
  if (extents[0].name != "slices" && extents[0].count <= suspect) {
    stack.doubts.push_back(fmt::format(
        "{}: its {} are read as slices along z; if they are none, save just one, and if they "
        "are, save the file with the axes ZYX",
        path.string(), counts[0]));
  }
  return stack;
}

StackDescription describe_imagej(const Path& path, const std::string& description,
                                 const std::array<double, 2>& pixel_size) {
  std::map<std::string, std::string> values;
  std::istringstream lines(description);
  for (std::string line; std::getline(lines, line);)
    values[line.substr(0, line.find('='))] =
        trim(std::string_view(line).substr(line.find('=') + 1));
  const auto number = [&](const char* key) { return parse_number(values[key]).value_or(0); };
  const auto unit = [&](const char* key) { return values[values[key].empty() ? "unit" : key]; };
  constexpr double most_true_channels = 4;
  StackDescription stack = stack_along({{number("frames"), "frames"},
                                        {number("slices"), "slices"},
                                        {number("channels"), "channels"}},
                                       most_true_channels, path);
  if (stack.slices == 1) stack.slices = stack_along({{number("images"), "slices"}}, 0, path).slices;
  if (!values["unit"].empty() || number("spacing") != 0) {
    stack.voxel = in_one_unit({pixel_size[0], pixel_size[1], std::abs(number("spacing"))},
                              {values["unit"], unit("yunit"), unit("zunit")});
  }
  return stack;
}

StackDescription describe_ome(const Path& path, const std::string& description, int samples) {
  pugi::xml_document document;
  document.load_string(description.c_str());
  const auto all_named = [&](std::string_view name) {
    return document.select_nodes(fmt::format("//*[local-name() = '{}']", name).c_str());
  };
  const pugi::xpath_node_set images = all_named("Pixels");
  const pugi::xml_node pixels = images.first().node();
  const auto number = [&](const std::string& key) {
    return parse_number(pixels.attribute(key.c_str()).value()).value_or(0);
  };
  // A set of several files repeats the whole description in each.
  std::set<std::string> files;
  for (const pugi::xpath_node& uuid : all_named("UUID")) files.insert(uuid.node().child_value());
  StackDescription stack;
  if (images.empty()) return stack;
  if (files.size() <= 1) {
    stack = stack_along({{static_cast<double>(images.size()), "images"},
                         {number("SizeT"), "times"},
                         {number("SizeZ"), "slices"},
                         {number("SizeC") / samples, "channels"}},
                        HUGE_VAL, path);
  }
  Vector3 sizes{};
  std::array<std::string, 3> units;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string key = fmt::format("PhysicalSize{}", "XYZ"[axis]);
    sizes[axis] = number(key);
    units[axis] = pixels.attribute((key + "Unit").c_str()).as_string("µm");
  }
  stack.voxel = in_one_unit(sizes, units);
  return stack;
}

// The shape may end in that of a page, with or without its samples.
StackDescription describe_shaped(const Path& path, const std::string& description, int samples) {
  const auto json = nlohmann::json::parse(description, nullptr, false);
  if (!json.is_object() || !json.contains("shape") || !json["shape"].is_array()) return {};
  std::vector<Extent> extents;
  for (const auto& count : json["shape"])
    extents.push_back({count.is_number() ? count.get<double>() : 0, "slices"});
  const std::string axes =
      json.contains("axes") && json["axes"].is_string() ? json["axes"].get<std::string>() : "";
  for (std::size_t k = 0; k < std::min(axes.size(), extents.size()); ++k) {
    if (axes[k] == 'C' || axes[k] == 'T') extents[k].name = axes[k] == 'C' ? "channels" : "times";
  }
  if (extents.size() > 2 && extents.back().count == samples) extents.pop_back();
  extents.resize(std::max<std::size_t>(extents.size(), 2) - 2);
  return stack_along(extents, HUGE_VAL, path);
}

}  // namespace

StackDescription describe_stack(const Path& path, const std::string& description,
                                const std::array<double, 2>& pixel_size, int samples) {
  if (description.starts_with("ImageJ=")) return describe_imagej(path, description, pixel_size);
  if (description.starts_with('{')) return describe_shaped(path, description, samples);
  return description.starts_with('<') ? describe_ome(path, description, samples)
                                      : StackDescription{};
}

}  // namespace kernos::io
