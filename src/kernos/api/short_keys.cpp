#include "kernos/api/short_keys.hpp"

#include <fmt/format.h>

#include "kernos/api/checks.hpp"
#include "kernos/core/errors.hpp"

namespace kernos {
namespace {

using Numbers = ShortKeys::Numbers;

Numbers counted(const std::string& key, Numbers values, std::int64_t count) {
  if (std::ssize(values) == count) return values;
  throw InputError(fmt::format("'{}' takes {} number{}, but got {}", key, count,
                               count == 1 ? "" : "s", values.size()));
}

double number(const std::string& key, Numbers values) { return counted(key, values, 1)[0]; }

}  // namespace

ShortKeys::ShortKeys(const std::string& kind, std::span<const std::int64_t> cells)
    : is_flow_(kind == "flow") {
  if (!is_flow_ && kind != "diffusion")
    throw InputError(fmt::format("'{}' is no kind of solver; use 'diffusion' or 'flow'", kind));
  grid_.dimensions = static_cast<int>(cells.size());
  std::copy_n(cells.begin(), std::min(grid_.dimensions, 3), grid_.cells.begin());
  grid_.owned = grid_.domain();
  check_settings(grid_);
  if (is_flow_ && grid_.dimensions == 1) throw InputError("a flow has 2 or 3 dimensions");
  deck_["domain.cells"] = std::vector(cells.begin(), cells.end());
  deck_["domain.spacing"] = 1;
  // Nobody has asked for reports.
  deck_["output.report_every"] = std::int64_t{1} << 62;
  deck_[is_flow_ ? "fluid.viscosity" : "material.diffusivity"] = is_flow_ ? 1.0 / 6 : 1;
}

void ShortKeys::set(const std::string& key, Numbers values) {
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
    throw InputError(fmt::format("'{}' has a number that is not finite", key));
  if (set_shared(key, values) || set_face(key, values) ||
      (is_flow_ ? set_flow(key, values) : set_diffusion(key, values)))
    return;
  throw InputError(fmt::format(
      "there is no key '{}'; this solver has spacing, dt, bits, periodic, {}, with FACE from xmin "
      "to {}",
      key,
      is_flow_ ? "viscosity, density, acceleration, solid, FACE.wall, FACE.slip, FACE.velocity and "
                 "FACE.pressure"
               : "diffusivity, weights, FACE.value, FACE.flux and FACE.convection",
      face_names[2 * grid_.dimensions - 1]));
}

Tree ShortKeys::vector(const std::string& key, Numbers values) const {
  counted(key, values, grid_.dimensions);
  return std::vector(values.begin(), values.end());
}

Tree ShortKeys::per_axis(const std::string& key, Numbers values) const {
  return values.size() == 1 ? Tree(std::vector(grid_.dimensions, values[0])) : vector(key, values);
}

bool ShortKeys::set_shared(const std::string& key, Numbers values) {
  if (key == "spacing") {
    deck_["domain.spacing"] = per_axis(key, values);
  } else if (key == "dt") {
    if (number(key, values) <= 0) throw InputError("'dt' must be above 0");
    dt_ = values[0];
  } else if (key == "periodic") {
    const std::vector<double> flags = per_axis(key, values).numbers();
    for (int axis = 0; axis < grid_.dimensions; ++axis) grid_.periodic[axis] = flags[axis] != 0;
  } else if (key == "bits") {
    const double bits = number(key, values);
    if (bits != 64 && bits != 32 && (bits != 16 || !is_flow_))
      throw InputError("'bits' must be 64, 32, or for a flow 16");
    deck_["precision"] = bits == 64 ? "double" : (bits == 32 ? "single" : "half");
  } else {
    return false;
  }
  return true;
}

bool ShortKeys::set_diffusion(const std::string& key, Numbers values) {
  if (key == "diffusivity") {
    deck_["material.diffusivity"] = per_axis(key, values);
  } else if (key == "weights") {
    const std::array<std::string, 7> names{"center", "west",   "east", "south",
                                           "north",  "bottom", "top"};
    for (std::size_t k = 0; const double weight : counted(key, values, 1 + 2 * grid_.dimensions))
      deck_["diffusion.weights." + names.at(k++)] = weight;
  } else {
    return false;
  }
  return true;
}

bool ShortKeys::set_flow(const std::string& key, Numbers values) {
  if (key == "viscosity" || key == "density") {
    deck_["fluid." + key] = number(key, values);
  } else if (key == "acceleration") {
    deck_["fluid.acceleration"] = vector(key, values);
  } else if (key == "solid") {
    std::vector<std::uint8_t> flags;
    for (const double flag : counted(key, values, grid_.domain().size()))
      flags.push_back(flag != 0 ? 1 : 0);
    deck_["geometry"] = Tree();
    // A deck would refuse a body without a cell.
    if (std::ranges::max(flags) == 0) return true;
    deck_["geometry.0.name"] = "solid";
    deck_["geometry.0.shape"] = "image";
    deck_["geometry.0.labels"] = std::vector{1.0};
    deck_["geometry.0.file"] =
        HostArray(std::move(flags), {grid_.cells.rbegin(), grid_.cells.rend()});
  } else {
    return false;
  }
  return true;
}

// A key such as "xmin.value" names the face's type.
bool ShortKeys::set_face(const std::string& key, Numbers values) {
  const auto face = std::ranges::find(face_names, key.substr(0, 4)) - face_names.begin();
  if (face >= 2 * grid_.dimensions || key.find('.') != 4) return false;
  const std::string type = key.substr(5);
  Tree condition;
  condition["type"] = type;
  if (is_flow_ ? type == "pressure" : type == "value" || type == "flux") {
    condition[type] = number(key, values);
  } else if (is_flow_ && (type == "wall" || type == "velocity")) {
    condition["velocity"] = vector(key, values);
  } else if (is_flow_ && type == "slip") {
    counted(key, values, 0);
  } else if (!is_flow_ && type == "convection") {
    if (counted(key, values, 2)[0] < 0) throw InputError("'" + key + "' needs an h of 0 or more");
    condition["h"] = values[0];
    condition["ambient"] = values[1];
  } else {
    return false;
  }
  faces_[face] = condition;
  return true;
}

Tree ShortKeys::deck() const {
  Tree whole = deck_;
  for (int face = 0; face < face_count; ++face) {
    Tree& condition = whole[fmt::format("boundary.{}", face_names[face])] = faces_[face];
    if (!grid_.periodic[axis_of(face)]) continue;
    if (condition.kind() != Tree::Kind::null)
      throw InputError(fmt::format("{} is periodic, so it takes no condition", face_names[face]));
    condition["type"] = "periodic";
  }
  if (is_flow_) {
    const double spacing = deck_.at("domain.spacing").numbers()[0];
    whole["lbm.tau"] = 0.5 + 3 * deck_.at("fluid.viscosity").number() * dt_ / (spacing * spacing);
    return whole;
  }
  whole["time.dt"] = dt_;
  if (whole["diffusion"].kind() != Tree::Kind::null) whole["material"] = Tree();
  return whole;
}

}  // namespace kernos
