#include "kernos/geometry/shape.hpp"

#include <tuple>

namespace kernos::geometry {
namespace {

using Visit = std::function<void(const Index3&)>;

// The surface belongs to the solid. With this margin a symmetric body stays symmetric when its
// surface runs through cell centres.
double margin_of(const Shape& shape, const Grid& grid) {
  return (shape.is_inverted ? -1e-9 : 1e-9) * grid.spacing[0];
}

bool contains(const Shared<Packing>& packing, const Vector3& point, double margin) {
  bool inside = false;
  packing->visit_near(around_segment(point, point, std::abs(margin)), [&](const Sphere& sphere) {
    inside = inside || contains(sphere, point, margin);
  });
  return inside;
}

Vector3 normal_at(const Shared<Packing>& packing, const Vector3& point) {
  Vector3 normal{};
  double least = std::numeric_limits<double>::infinity();
  const double hair = 1e-6 * packing->spheres()[0].radius;
  packing->visit_near(around_segment(point, point, hair), [&](const Sphere& sphere) {
    const double distance = std::abs(norm(normal_at(sphere, point)) - sphere.radius);
    if (distance < least) std::tie(least, normal) = std::pair(distance, normal_at(sphere, point));
  });
  return normal;
}

template <class Form>
constexpr bool has_formula =
    !std::is_same_v<Form, Shared<Mesh>> && !std::is_same_v<Form, Shared<Voxels>>;

template <class Form>
void visit_inside(const Form& form, const Grid& grid, const Box& box, double margin,
                  const Visit& visit) {
  const Block bounds = bounds_of(form);
  Box near = box;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const auto index_of = [&](double position, double outwards) {
      return static_cast<std::int64_t>(
          std::clamp((position - grid.origin[axis]) / grid.spacing[axis] + outwards,
                     static_cast<double>(box.low[axis]), static_cast<double>(box.high[axis])));
    };
    near.low[axis] = index_of(bounds.low[axis], -1);
    near.high[axis] = index_of(bounds.high[axis], 1);
  }
  visit_cells(near, [&](const Index3& cell) {
    if (contains(form, grid.centre(cell), margin)) visit(cell);
  });
}

void visit_inside(const Shared<Packing>& packing, const Grid& grid, const Box& box, double margin,
                  const Visit& visit) {
  for (const Sphere& sphere : packing->spheres()) visit_inside(sphere, grid, box, margin, visit);
}

void visit_inside(const Shared<Mesh>& mesh, const Grid& /*grid*/, const Box& box, double /*margin*/,
                  const Visit& visit) {
  mesh->visit_inside(box, visit);
}

void visit_inside(const Shared<Voxels>& voxels, const Grid& /*grid*/, const Box& box,
                  double /*margin*/, const Visit& visit) {
  visit_cells(overlap(box, voxels->box), [&](const Index3& cell) {
    if (voxels->chosen[voxels->box.offset_of(cell)] != 0) visit(cell);
  });
}

// A packing has millions of links, too many to bisect.
std::optional<double> entry_into(const Sphere& sphere, double margin, const Vector3& from,
                                 const Vector3& to) {
  if (!contains(sphere, to, margin) || contains(sphere, from, margin)) return std::nullopt;
  const Vector3 arm = minus(from, sphere.centre);
  const Vector3 way = minus(to, from);
  const double excess = dot(arm, arm) - (sphere.radius + margin) * (sphere.radius + margin);
  const double approach = -dot(arm, way);
  const double root = std::sqrt(std::max(approach * approach - dot(way, way) * excess, 0.0));
  return std::clamp(excess / (approach + root), 1e-9, 1.0);
}

template <class Form>
std::optional<double> bisect(const Form& form, bool is_inverted, double margin, const Vector3& from,
                             const Vector3& to) {
  const auto is_solid = [&](double fraction) {
    return contains(form, between(from, to, fraction), margin) != is_inverted;
  };
  if (!is_solid(1) || is_solid(0)) return std::nullopt;
  double outside = 0;
  double inside = 1;
  while (inside - outside > 1e-9) {
    const double middle = (inside + outside) / 2;
    (is_solid(middle) ? inside : outside) = middle;
  }
  return inside;
}

// Null unless the solid is a packing's balls.
const Packing* balls_of(const Shape& shape) {
  const auto* packing = std::get_if<Shared<Packing>>(&shape.form);
  return packing != nullptr && !shape.is_inverted ? packing->get() : nullptr;
}

std::optional<Wall> first_ball(const Packing& balls, double margin, const Vector3& from,
                               const Vector3& to) {
  std::optional<Wall> first;
  balls.visit_near(around_segment(to, to, margin), [&](const Sphere& sphere) {
    const auto fraction = entry_into(sphere, margin, from, to);
    if (fraction && (!first || *fraction < first->fraction))
      first = {*fraction, normalised(normal_at(sphere, between(from, to, *fraction)))};
  });
  return first;
}

}  // namespace

Block bounds_of(const Shape& shape, const Grid& grid) {
  return std::visit(
      [&]<class Form>(const Form& form) -> Block {
        if constexpr (std::is_same_v<Form, Shared<Voxels>>) {
          const Vector3 half = times(grid.spacing, 0.5);
          return {minus(grid.centre(form->whole.low), half),
                  minus(grid.centre(form->whole.high), half)};
        } else if constexpr (requires { form->bounds(); }) {
          return form->bounds();
        } else {
          return bounds_of(form);
        }
      },
      shape.form);
}

std::optional<Shape> on_other_grid(const Shape& shape, const Grid& grid) {
  if (std::holds_alternative<Shared<Voxels>>(shape.form)) return std::nullopt;
  const Mesh* const mesh = shape.mesh();
  if (mesh == nullptr) return shape;
  if (mesh->filling() != Filling::solid || !Mesh::is_in_reach(mesh->bounds(), grid))
    return std::nullopt;
  return Shape{std::make_shared<const Mesh>(mesh->triangles(), grid), shape.is_inverted};
}

void visit_covered(const Shape& shape, const Grid& grid, const Box& box, const Visit& visit) {
  if (shape.moves) return;
  const auto visit_form = [&](const Visit& with) {
    std::visit(
        [&](const auto& form) { visit_inside(form, grid, box, margin_of(shape, grid), with); },
        shape.form);
  };
  if (!shape.is_inverted) return visit_form(visit);
  std::vector<bool> is_inside(box.size());
  visit_form([&](const Index3& cell) { is_inside[box.offset_of(cell)] = true; });
  visit_cells(box, [&](const Index3& cell) {
    if (!is_inside[box.offset_of(cell)]) visit(cell);
  });
}

std::optional<double> wall_fraction(const Shape& shape, const Grid& grid, const Vector3& from,
                                    const Vector3& to) {
  const double margin = margin_of(shape, grid);
  if (const Mesh* const mesh = shape.mesh()) return mesh->first_hit(from, to);
  if (const Packing* const balls = balls_of(shape)) {
    const std::optional<Wall> wall = first_ball(*balls, margin, from, to);
    return wall ? std::optional(wall->fraction) : std::nullopt;
  }
  std::optional<double> first;
  std::visit(
      [&]<class Form>(const Form& form) {
        if constexpr (has_formula<Form>) first = bisect(form, shape.is_inverted, margin, from, to);
      },
      shape.form);
  return first;
}

std::optional<Wall> first_wall(const Shape& shape, const Grid& grid, const Vector3& from,
                               const Vector3& to) {
  if (const Mesh* const mesh = shape.mesh()) return mesh->first_wall(from, to);
  if (const Packing* const balls = balls_of(shape))
    return first_ball(*balls, margin_of(shape, grid), from, to);
  const std::optional<double> fraction = wall_fraction(shape, grid, from, to);
  if (!fraction) return std::nullopt;
  Wall wall{*fraction};
  std::visit(
      [&]<class Form>(const Form& form) {
        if constexpr (has_formula<Form>)
          wall.normal = normalised(normal_at(form, between(from, to, wall.fraction)));
      },
      shape.form);
  return wall;
}

bool holds(const Shape& shape, const Grid& grid, const Vector3& point) {
  if (shape.moves) return false;
  if (const Mesh* const mesh = shape.mesh()) return mesh->encloses(point) != shape.is_inverted;
  const auto* voxels = std::get_if<Shared<Voxels>>(&shape.form);
  if (voxels == nullptr) return touches(shape, grid, point);
  const Box& stored = (*voxels)->box;
  const Index3 cell = grid.cell_of(point);
  return (stored.contains(cell) && (*voxels)->chosen[stored.offset_of(cell)] != 0) !=
         shape.is_inverted;
}

bool touches(const Shape& shape, const Grid& grid, const Vector3& point) {
  if (shape.moves) return false;
  if (const Mesh* const mesh = shape.mesh()) {
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
      Vector3 hair{};
      hair[axis] = axis < grid.dimensions ? 1e-3 * grid.spacing[axis] : 0;
      return mesh->first_hit(minus(point, hair), plus(point, hair)).has_value();
    });
  }
  return std::visit(
      [&]<class Form>(const Form& form) {
        if constexpr (has_formula<Form>)
          return contains(form, point, margin_of(shape, grid)) != shape.is_inverted;
        return false;
      },
      shape.form);
}

}  // namespace kernos::geometry
