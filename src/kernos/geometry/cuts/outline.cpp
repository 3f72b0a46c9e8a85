#include "kernos/geometry/cuts/outline.hpp"

#include <numbers>

#include "kernos/geometry/cuts/fitted_planes.hpp"

namespace kernos::geometry {
namespace {

// Too round for one plane in a cell to follow. Along a cylinder's axis the cells may be long.
bool is_tight(double radius, const Grid& grid, const Vector3& axis = {}) {
  for (int k = 0; k < grid.dimensions; ++k) {
    if (radius * radius < grid.spacing[k] * grid.spacing[k] * (1 - axis[k] * axis[k])) return true;
  }
  return false;
}

// From the line to the point.
Vector3 arm_from(const Cylinder& cylinder, const Vector3& point) {
  const Vector3 arm = minus(point, cylinder.centre);
  return minus(arm, times(cylinder.axis, dot(arm, cylinder.axis)));
}

// What stands for a tight form reaches a little beyond it.
bool is_within(double reach, double depth, double radius, const Grid& grid) {
  return std::abs(depth) < reach + (is_tight(radius, grid) ? radius / 2 : 0);
}

Block span_of(const Grid& grid, const Box& cells) {
  Block block;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double half = (0.5 - thinnest_layer) * grid.spacing[axis];
    block.low[axis] = grid.centre(axis, cells.low[axis]) - half;
    block.high[axis] = grid.centre(axis, cells.high[axis] - 1) + half;
  }
  return block;
}

}  // namespace

bool has_surface(const Shape& shape) {
  if (shape.moves) return false;
  return shape.mesh() != nullptr ? shape.mesh()->filling() == Filling::solid : !shape.is_image();
}

bool may_cut(const Shape& shape, const Grid& grid, const Box& cells) {
  const Block block = span_of(grid, cells);
  const Vector3 middle = between(block.low, block.high, 0.5);
  const double reach = norm(minus(block.high, middle));
  const auto is_near = [&](const Sphere& sphere) {
    return is_within(reach, sphere.radius - norm(minus(middle, sphere.centre)), sphere.radius,
                     grid);
  };
  if (const auto* box = std::get_if<Block>(&shape.form))
    return meet(*box, block) && !(contains(*box, block.low, 0) && contains(*box, block.high, 0));
  if (const auto* sphere = std::get_if<Sphere>(&shape.form)) return is_near(*sphere);
  if (const auto* cylinder = std::get_if<Cylinder>(&shape.form)) {
    const double along = std::abs(dot(minus(middle, cylinder->centre), cylinder->axis));
    return is_within(reach,
                     std::min(cylinder->radius - norm(arm_from(*cylinder, middle)),
                              cylinder->length / 2 - along),
                     cylinder->radius, grid);
  }
  if (const auto* packing = std::get_if<Shared<Packing>>(&shape.form)) {
    bool is_cut = false;
    (*packing)->visit_near(
        around_segment(block.low, block.high, std::ranges::max(grid.spacing) / 2),
        [&](const Sphere& sphere) { is_cut = is_cut || is_near(sphere); });
    return is_cut;
  }
  return has_surface(shape) &&
         shape.mesh()->may_touch(around_segment(block.low, block.high,
                                                grid.dimensions < 3 ? 1e-3 * grid.spacing[0] : 0));
}

void Outline::trace(const Index3& cell, int label_at_centre, std::span<const int> near) {
  cell_ = cell;
  centre_ = grid_.centre(cell);
  planes_.clear();
  solids_.clear();
  cutting_.clear();
  const auto is_near = [&](int shape) { return std::ranges::binary_search(near, shape); };
  base_ = label_at_centre;
  if (base_ > 0 && is_near(base_ - 1)) {
    while (base_ > 0 && (is_near(base_ - 1) || !covers_cell(base_ - 1))) --base_;
  }
  for (const int shape : near) {
    if (shape < base_) continue;
    cutting_.push_back(shape_ = shape);
    std::visit(
        [&]<class Form>(const Form& form) {
          if constexpr (std::is_same_v<Form, Shared<Packing>>) {
            form->visit_near(around_segment(centre_, centre_, std::ranges::max(grid_.spacing)),
                             [&](const Sphere& sphere) { add(sphere); });
          } else if constexpr (std::is_same_v<Form, Shared<Mesh>>) {
            add(*form);
          } else if constexpr (!std::is_same_v<Form, Shared<Voxels>>) {
            add(form);
          }
        },
        shapes_[shape].form);
  }
}

bool Outline::covers_cell(int shape) const {
  const Shape& own = shapes_[shape];
  if (has_surface(own) || own.is_image()) return holds(own, grid_, centre_);
  bool is_covered = false;
  visit_covered(own, grid_, {cell_, shifted(cell_, {1, 1, 1})},
                [&](const Index3& /*cell*/) { is_covered = true; });
  return is_covered;
}

int Outline::label_at(const Vector3& point, Sides sides) const {
  for (std::size_t k = cutting_.size(); k-- > 0;) {
    const int shape = cutting_[k];
    const Mesh* const mesh = shapes_[shape].mesh();
    const bool is_inside =
        mesh != nullptr ? mesh->encloses(plus(centre_, point))
                        : std::ranges::any_of(solids_, [&](const Solid& solid) {
                            return solid.shape == shape && (sides & solid.bounds) == solid.wanted;
                          });
    if (is_inside != shapes_[shape].is_inverted) return shape + 1;
  }
  return base_;
}

// Returns whether anything is left of the solid.
bool Outline::bound(Solid& solid, Plane plane) {
  plane.shape = shape_;
  const double width = width_along(plane.normal, grid_.spacing);
  for (int k = 0; k < std::min<int>(most_planes, static_cast<int>(planes_.size())); ++k) {
    const Plane& known = planes_[k];
    const double sign = dot(known.normal, plane.normal) > 0 ? 1 : -1;
    const double gap =
        std::abs(known.offset - sign * plane.offset) +
        width_along(minus(known.normal, times(plane.normal, sign)), grid_.spacing) / 2;
    // A mesh's corners are rounded, and two meshes of one curved surface differ by their facets.
    const bool has_mesh = known.shape != shape_ && (shapes_[known.shape].mesh() != nullptr ||
                                                    shapes_[shape_].mesh() != nullptr);
    const double room = has_mesh ? 10 * thinnest_layer * width + known.slack + plane.slack : 0;
    if (gap > std::max(thinnest_layer * width, std::min(room, 0.05 * width))) continue;
    const Sides wanted = sign > 0 ? 0 : 1U << k;
    const bool is_flat = (solid.bounds >> k & 1U) != 0 && (solid.wanted & 1U << k) != wanted;
    solid.bounds |= 1U << k;
    solid.wanted |= wanted;
    return !is_flat;
  }
  if (planes_.size() < most_planes) solid.bounds |= 1U << planes_.size();
  planes_.push_back(plane);
  return true;
}

void Outline::add_solid(std::span<const Plane> planes) {
  const auto reach_of = [&](const Plane& plane) {
    return (0.5 - thinnest_layer) * width_along(plane.normal, grid_.spacing);
  };
  for (const Plane& plane : planes) {
    if (plane.offset <= -reach_of(plane)) return;
  }
  Solid solid{shape_};
  for (const Plane& plane : planes) {
    if (plane.offset < reach_of(plane) && !bound(solid, plane)) return;
  }
  solids_.push_back(solid);
}

void Outline::add(const Block& block) {
  std::array<Plane, face_count> sides{};
  for (int face = 0; face < 2 * grid_.dimensions; ++face) {
    const int axis = axis_of(face);
    sides[face].normal[axis] = is_high(face) ? 1 : -1;
    sides[face].offset =
        is_high(face) ? block.high[axis] - centre_[axis] : centre_[axis] - block.low[axis];
  }
  add_solid(std::span(sides).first(2 * static_cast<std::size_t>(grid_.dimensions)));
}

// A tight one becomes the cube of its volume.
void Outline::add(const Sphere& sphere) {
  if (is_tight(sphere.radius, grid_) || grid_.dimensions == 1) {
    const std::array shares{1.0, std::sqrt(std::numbers::pi / 4), std::cbrt(std::numbers::pi / 6)};
    return add(
        around_segment(sphere.centre, sphere.centre, sphere.radius * shares[grid_.dimensions - 1]));
  }
  const Vector3 arm = minus(centre_, sphere.centre);
  add_solid(std::array{
      fit_round([&](const Vector3& point) { return plus(arm, point); }, sphere.radius, grid_)});
}

// A tight one becomes the octagonal rod of its volume.
void Outline::add(const Cylinder& cylinder) {
  std::vector<Plane> sides;
  const auto add_side = [&](Vector3 normal, double distance) {
    const double offset = distance - dot(normal, minus(centre_, cylinder.centre));
    std::fill(normal.begin() + grid_.dimensions, normal.end(), 0);
    sides.push_back(norm(normal) > 1e-9 ? Plane{normalised(normal), offset / norm(normal)}
                                        : Plane{{1, 0, 0}, offset >= 0 ? HUGE_VAL : -HUGE_VAL});
  };
  for (const double sign : {-1, 1}) add_side(times(cylinder.axis, sign), cylinder.length / 2);
  if (is_tight(cylinder.radius, grid_, cylinder.axis)) {
    Vector3 aside{};
    aside[(main_axis_of(cylinder.axis) + 1) % 3] = 1;
    const Vector3 first = normalised(cross(cylinder.axis, aside));
    const Vector3 second = cross(cylinder.axis, first);
    constexpr double eighth = std::numbers::pi / 8;
    for (int k = 0; k < 8; ++k) {
      add_side(
          plus(times(first, std::cos(2 * k * eighth)), times(second, std::sin(2 * k * eighth))),
          cylinder.radius * std::sqrt(eighth / std::tan(eighth)));
    }
  } else {
    sides.push_back(
        fit_round([&](const Vector3& point) { return arm_from(cylinder, plus(centre_, point)); },
                  cylinder.radius, grid_));
  }
  add_solid(sides);
}

// Its planes only divide the cell. The mesh itself tells which parts it encloses.
void Outline::add(const Mesh& mesh) {
  for (const Plane& plane : fit_triangles(mesh, grid_, centre_)) add_solid(std::array{plane});
}

}  // namespace kernos::geometry
