#include "kernos/api/recipe.hpp"

#include <fmt/format.h>

#include "kernos/api/checks.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/lbm/units.hpp"

namespace kernos {
namespace {

using Numbers = Recipe::Numbers;

Numbers counted(const std::string& key, Numbers values, std::int64_t count) {
  if (std::ssize(values) == count) return values;
  throw InputError(fmt::format("'{}' takes {} number{}, but got {}", key, count,
                               count == 1 ? "" : "s", values.size()));
}

double number(const std::string& key, Numbers values) { return counted(key, values, 1)[0]; }

Vector3 vector(const std::string& key, Numbers values, const Grid& grid) {
  Vector3 result{};
  std::ranges::copy(counted(key, values, grid.dimensions), result.begin());
  return result;
}

Vector3 per_axis(const std::string& key, Numbers values, const Grid& grid) {
  if (values.size() == 1) return {values[0], values[0], values[0]};
  Vector3 result = vector(key, values, grid);
  std::fill(result.begin() + std::ssize(values), result.end(), values[0]);
  return result;
}

// Of a key such as "xmin.value".
std::optional<int> face_of(const std::string& key, const Grid& grid) {
  for (int face = 0; face < 2 * grid.dimensions; ++face) {
    if (key.starts_with(std::string(face_names[face]) + ".")) return face;
  }
  return std::nullopt;
}

}  // namespace

Recipe::Recipe(const std::string& kind, std::span<const std::int64_t> cells)
    : is_flow_(kind == "flow") {
  if (!is_flow_ && kind != "diffusion")
    throw InputError(fmt::format("'{}' is no kind of solver; use 'diffusion' or 'flow'", kind));
  grid_.dimensions = static_cast<int>(cells.size());
  std::copy_n(cells.begin(), std::min(grid_.dimensions, 3), grid_.cells.begin());
  grid_.owned = grid_.domain();
  check_settings(grid_);
  if (is_flow_ && grid_.dimensions == 1) throw InputError("a flow has 2 or 3 dimensions");
}

void Recipe::set(const std::string& key, Numbers values) {
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
    throw InputError(fmt::format("'{}' has a number that is not finite", key));
  if (set_shared(key, values) || (is_flow_ ? set_flow(key, values) : set_diffusion(key, values))) {
    if (const auto face = face_of(key, grid_)) given_faces_ |= bit_of(*face);
    return;
  }
  throw InputError(fmt::format(
      "there is no key '{}'; this solver has spacing, dt, bits, periodic, {}, with FACE from xmin "
      "to {}",
      key,
      is_flow_ ? "viscosity, density, acceleration, solid, FACE.wall, FACE.slip, FACE.velocity and "
                 "FACE.pressure"
               : "diffusivity, weights, FACE.value, FACE.flux and FACE.convection",
      face_names[2 * grid_.dimensions - 1]));
}

bool Recipe::set_shared(const std::string& key, Numbers values) {
  if (key == "spacing") {
    grid_.spacing = per_axis(key, values, grid_);
  } else if (key == "dt") {
    if (number(key, values) <= 0) throw InputError("'dt' must be above 0");
    dt_ = values[0];
  } else if (key == "periodic") {
    const Vector3 flags = per_axis(key, values, grid_);
    for (int axis = 0; axis < grid_.dimensions; ++axis) grid_.periodic[axis] = flags[axis] != 0;
  } else if (key == "bits") {
    const double bits = number(key, values);
    if (bits != 64 && bits != 32 && (bits != 16 || !is_flow_))
      throw InputError("'bits' must be 64, 32, or for a flow 16");
    precision_ = bits == 64 ? Precision::float64 : Precision::float32;
    if (bits == 16) precision_ = Precision::float16;
  } else {
    return false;
  }
  return true;
}

bool Recipe::set_diffusion(const std::string& key, Numbers values) {
  using enum diffusion::FaceKind;
  const std::optional<int> face = face_of(key, grid_);
  const std::string name = face ? key.substr(4) : key;
  if (name == "diffusivity") {
    diffusion_.medium.materials[0].conductivity = per_axis(key, values, grid_);
  } else if (name == "weights") {
    diffusion::Weights weights{counted(key, values, 1 + 2 * grid_.dimensions)[0]};
    std::ranges::copy(values.subspan(1), weights.neighbours.begin());
    diffusion_.raw_weights = weights;
  } else if (face && (name == ".value" || name == ".flux")) {
    diffusion_.faces[*face] = {name == ".value" ? value : flux, number(key, values)};
  } else if (face && name == ".convection") {
    if (counted(key, values, 2)[0] < 0) throw InputError("'" + key + "' needs an h of 0 or more");
    diffusion_.faces[*face] = {convection, values[1], values[0]};
  } else {
    return false;
  }
  return true;
}

bool Recipe::set_flow(const std::string& key, Numbers values) {
  using enum lbm::FaceKind;
  const std::optional<int> face = face_of(key, grid_);
  const std::string name = face ? key.substr(4) : key;
  if (name == "viscosity" || name == "density") {
    (name == "density" ? flow_.density : flow_.viscosity) = number(key, values);
  } else if (name == "acceleration") {
    flow_.acceleration = vector(key, values, grid_);
  } else if (name == "solid") {
    geometry::Voxels voxels{grid_.domain(), {}};
    for (const double flag : counted(key, values, voxels.box.size()))
      voxels.chosen.push_back(flag != 0 ? 1 : 0);
    flow_.bodies = {{{std::make_shared<const geometry::Voxels>(std::move(voxels))}}};
  } else if (face && (name == ".wall" || name == ".velocity")) {
    const Vector3 u = vector(key, values, grid_);
    flow_.faces[*face] = {name == ".wall" ? wall : velocity, {u[0], u[1], u[2]}, 0};
  } else if (face && name == ".pressure") {
    flow_.faces[*face] = {pressure, {}, number(key, values)};
  } else if (face && name == ".slip") {
    counted(key, values, 0);
    flow_.faces[*face] = {slip, {}, 0};
  } else {
    return false;
  }
  return true;
}

GridSolver Recipe::make_solver() const {
  for (int face = 0; face < face_count; ++face) {
    if ((given_faces_ & bit_of(face)) != 0 && grid_.periodic[axis_of(face)])
      throw InputError(fmt::format("{} is periodic, so it takes no condition", face_names[face]));
  }
  const auto completed = [this](auto settings) {
    settings.grid = grid_;
    settings.precision = precision_;
    return settings;
  };
  if (!is_flow_) {
    diffusion::Settings settings = completed(diffusion_);
    settings.dt = dt_;
    return GridSolver(settings);
  }
  lbm::Settings settings = completed(flow_);
  if (grid_.dimensions == 2) settings.lattice = lbm::LatticeKind::d2q9;
  settings.tau = 0.5 + 3 * settings.viscosity * dt_ / (grid_.spacing[0] * grid_.spacing[0]);
  settings.magic = lbm::default_magic(settings.tau);
  return GridSolver(settings);
}

}  // namespace kernos
