#include "kernos/lbm/moving/skin.hpp"

#include <numbers>

namespace kernos::lbm {
namespace {

// With a layer of fluid around, unless the shape goes on.
Box cells_around(const geometry::Block& bounds, const Grid& grid) {
  Box box = grid.domain();
  for (int axis = 0; axis < 3; ++axis) {
    if (spans(bounds, grid, axis)) continue;
    const auto index_of = [&](double position) {
      return std::llround((position - grid.origin[axis]) / grid.spacing[axis]);
    };
    box.low[axis] = index_of(bounds.low[axis]) - 2;
    box.high[axis] = index_of(bounds.high[axis]) + 2;
  }
  return box;
}

// Whether a box or a cylinder could lie between two cells' centres.
bool is_slender(const geometry::Shape& shape, const Grid& grid) {
  if (const auto* cylinder = std::get_if<geometry::Cylinder>(&shape.form))
    return std::min(2 * cylinder->radius, cylinder->length) < 2 * grid.spacing[0];
  const auto* block = std::get_if<geometry::Block>(&shape.form);
  for (int axis = 0; axis < grid.dimensions && block != nullptr; ++axis) {
    if (block->high[axis] - block->low[axis] < grid.spacing[0]) return true;
  }
  return false;
}

class SkinFinder {
 public:
  SkinFinder(const geometry::Shape& shape, const Grid& grid, const Box& box)
      : shape_(shape), grid_(grid), box_(box), is_inside_(box.size()) {
    geometry::visit_covered(shape, grid, box,
                            [&](const Index3& cell) { is_inside_[box.offset_of(cell)] = true; });
  }

  std::vector<WallPoint> find() {
    const bool has_slivers = is_slender(shape_, grid_);
    visit_cells(box_, [&](const Index3& cell) {
      for (int face = 0; face < 2 * grid_.dimensions && is_fluid(cell); ++face) {
        const Index3 other = beyond(cell, face);
        if (!box_.contains(other)) continue;
        if (!is_fluid(other)) add(cell, face, wall_within(cell, face, 1), false);
        if (is_fluid(other) && has_slivers) add_sliver(cell, face);
      }
    });
    if (const geometry::Mesh* const mesh = shape_.mesh()) add_thin_walls(*mesh);
    return points_;
  }

 private:
  static Index3 beyond(const Index3& cell, int face) {
    return step_along(cell, axis_of(face), is_high(face) ? 1 : -1);
  }

  bool is_fluid(const Index3& cell) const {
    return box_.contains(cell) && !is_inside_[box_.offset_of(cell)];
  }

  Vector3 along(const Index3& cell, int face, double fraction) const {
    return between(grid_.centre(cell), grid_.centre(beyond(cell, face)), fraction);
  }

  // The solid is at that fraction of the link.
  geometry::Wall wall_within(const Index3& cell, int face, double fraction) const {
    geometry::Wall wall =
        geometry::first_wall(shape_, grid_, grid_.centre(cell), along(cell, face, fraction))
            .value_or(geometry::Wall{});
    wall.fraction *= fraction;
    return wall;
  }

  void add_sliver(const Index3& cell, int face) {
    constexpr int tries = 16;
    for (int k = 1; k < tries; ++k) {
      const double fraction = static_cast<double>(k) / tries;
      if (geometry::holds(shape_, grid_, along(cell, face, fraction)))
        return add(cell, face, wall_within(cell, face, fraction), true);
    }
  }

  void add_thin_walls(const geometry::Mesh& mesh) {
    // In the order of the faces.
    constexpr std::array<Direction, face_count> ways{
        {{-1, 0, 0}, {1, 0, 0}, {0, -1, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 1}}};
    const auto is_open = [&](const Index3& cell, int face) {
      return is_fluid(cell) && is_fluid(beyond(cell, face));
    };
    for (const auto& [cell, face, hit] : geometry::find_thin_walls(
             mesh.in_units(), box_, std::span(ways).first(2 * grid_.dimensions), is_open,
             [](std::uint32_t /*triangle*/, const Vector3& /*point*/) { return true; }, false))
      add(cell, face, mesh.wall_of(hit), true);
  }

  void add(const Index3& cell, int face, const geometry::Wall& wall, bool is_thin) {
    const Vector3 way = as_vector(beyond({}, face));
    Vector3 normal = wall.normal;
    if (grid_.dimensions == 2) normal = normalised({normal[0], normal[1], 0});
    if (norm(normal) == 0) normal = times(way, -1);
    if (dot(normal, way) > 0) normal = times(normal, -1);
    // Any direction that no wall is likely to lie along tells the two sides apart.
    const int side = dot(normal, {0.3, 0.5, 0.81}) > 0 ? 1 : 2;
    const Index3 own = shifted(cell, negated(box_.low));
    points_.push_back({own, own, wall.fraction, along(cell, face, wall.fraction), normal, face, 0,
                       wall.part, is_thin ? side : 0});
  }

  const geometry::Shape& shape_;
  const Grid& grid_;
  Box box_;
  std::vector<bool> is_inside_;
  std::vector<WallPoint> points_;
};

// Halton's sequence, in 0 to 1.
double radical_inverse(int number, int base) {
  double value = 0;
  for (double digit = 1.0 / base; number > 0; number /= base, digit /= base)
    value += digit * (number % base);
  return value;
}

}  // namespace

bool spans(const geometry::Block& bounds, const Grid& grid, int axis) {
  const double length = bounds.high[axis] - bounds.low[axis];
  return axis >= grid.dimensions || std::isinf(length) ||
         (grid.periodic[axis] && length >= grid.length(axis));
}

geometry::Shape standing(geometry::Shape shape) {
  shape.moves = false;
  return shape;
}

geometry::Block extent_of(const geometry::Shape& shape, const Grid& grid) {
  geometry::Block bounds = geometry::bounds_of(shape, grid);
  for (int axis = 0; axis < 3; ++axis) {
    if (!spans(bounds, grid, axis)) continue;
    bounds.low[axis] = axis < grid.dimensions ? grid.face_position(2 * axis) : 0;
    bounds.high[axis] = axis < grid.dimensions ? grid.face_position(2 * axis + 1) : 0;
  }
  return bounds;
}

Skin::Skin(const geometry::Shape& shape, const Grid& domain) {
  const Box box = cells_around(geometry::bounds_of(shape, domain), domain);
  grid = {domain.dimensions, box.extents(), domain.spacing,
          minus(domain.centre(box.low), times(domain.spacing, 0.5))};
  points = SkinFinder(standing(shape), domain, box).find();
}

Skin skin_of_ball(double radius, const Grid& domain) {
  const Vector3 origin{0, 0, domain.dimensions == 2 ? domain.origin[2] : 0};
  return {{geometry::Sphere{{}, radius}}, {domain.dimensions, {1, 1, 1}, domain.spacing, origin}};
}

// Each trial point comes with its mirror images, so that a symmetric body stays symmetric.
Bulk::Bulk(const geometry::Shape& shape, const Grid& grid) {
  const geometry::Shape solid = standing(shape);
  const auto* const ball = std::get_if<geometry::Sphere>(&shape.form);
  const geometry::Block bounds = extent_of(shape, grid);
  const Vector3 middle = between(bounds.low, bounds.high, 0.5);
  const Vector3 half = minus(bounds.high, middle);
  const int images = 1 << grid.dimensions;
  const int trials = ball != nullptr ? 1024 : 32768;
  for (int k = 1; k <= trials; ++k) {
    const Vector3 share{radical_inverse(k, 2), radical_inverse(k, 3), radical_inverse(k, 5)};
    for (int image = 0; image < images; ++image) {
      Vector3 point = middle;
      for (int axis = 0; axis < 3; ++axis)
        point[axis] += ((image >> axis & 1) != 0 ? -1 : 1) * share[axis] * half[axis];
      if (geometry::holds(solid, grid, point)) points.push_back(point);
    }
  }
  if (ball != nullptr) {
    const double squared = ball->radius * ball->radius;
    volume = std::numbers::pi * squared * (grid.dimensions == 3 ? 4 * ball->radius / 3 : 1);
    centre = ball->centre;
    inertia = diagonal(volume * squared * (grid.dimensions == 3 ? 0.4 : 0.5));
    return;
  }
  const double each = half[0] * half[1] * (grid.dimensions == 3 ? half[2] : 1) / trials;
  const auto count = static_cast<double>(points.size());
  volume = each * count;
  Vector3 sum{};
  for (const Vector3& point : points) sum = plus(sum, minus(point, middle));
  centre = plus(middle, times(sum, 1 / std::max(count, 1.0)));
  for (const Vector3& point : points) add_inertia(inertia, each, minus(point, centre));
}

}  // namespace kernos::lbm
