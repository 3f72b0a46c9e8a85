#include "kernos/formats/images/voxel_size.hpp"

#include <fmt/format.h>

#include <map>

#include "kernos/formats/numbers.hpp"

namespace kernos::io {

std::optional<double> metres_in(const std::string& unit) {
  static const std::map<std::string, double> metres{
      {"pm", 1e-12},      {"Å", 1e-10}, {"nm", 1e-9},     {"µm", 1e-6},
      {"μm", 1e-6},       {"um", 1e-6}, {"micron", 1e-6}, {"microns", 1e-6},
      {"\\u00B5m", 1e-6}, {"mm", 1e-3}, {"cm", 1e-2},     {"m", 1}};
  return metres.contains(unit) ? std::optional(metres.at(unit)) : std::nullopt;
}

VoxelSize in_one_unit(Vector3 sizes, const std::array<std::string, 3>& units) {
  for (int axis = 0; axis < 3; ++axis) {
    if (units[axis] != units[0])
      sizes[axis] *= metres_in(units[axis]).value_or(0) / metres_in(units[0]).value_or(HUGE_VAL);
    // Many files have only the digits of a float.
    const bool is_usable = sizes[axis] > 1e-30 && sizes[axis] < 1e30;
    sizes[axis] = is_usable ? parse_number(fmt::format("{:.6g}", sizes[axis])).value_or(0) : 0;
  }
  // ImageJ's name for the unit of an image that nobody has calibrated.
  return {sizes, units[0].starts_with("pixel") ? "" : (units[0] == "\\u00B5m" ? "µm" : units[0])};
}

}  // namespace kernos::io
