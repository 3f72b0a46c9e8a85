#include "kernos/geometry/mesh.hpp"

#include <utility>

namespace kernos::geometry {
namespace {

constexpr double units_per_cell = 4096;

struct Crossing {
  std::int64_t row;
  std::int64_t first_cell_beyond;
  int direction;
};

// Twice the area, seen along x, between an edge and a point; and which side the point is on.
std::pair<std::int64_t, int> side_of(const Vector3& from, const Vector3& to, double y, double z) {
  const auto whole = [](double value) { return static_cast<std::int64_t>(value); };
  const std::int64_t dy = whole(to[1] - from[1]);
  const std::int64_t dz = whole(to[2] - from[2]);
  const std::int64_t area = dy * whole(z - from[2]) - dz * whole(y - from[1]);
  const std::int64_t decider = area != 0 ? area : (dz != 0 ? -dz : dy);
  return {area, decider > 0 ? 1 : (decider < 0 ? -1 : 0)};
}

std::int64_t first_cell_from(double units) {
  return static_cast<std::int64_t>(std::ceil(units / units_per_cell - 1e-9));
}

void add_crossings(const Triangle& corners, const Box& box, std::vector<Crossing>& crossings) {
  const Block bounds = bounds_of(corners);
  Box rows = box;
  rows.high[0] = rows.low[0] + 1;
  for (const int axis : {1, 2}) {
    rows.low[axis] = std::max(box.low[axis], first_cell_from(bounds.low[axis]));
    rows.high[axis] = std::min(box.high[axis], first_cell_from(bounds.high[axis]));
  }
  visit_cells(rows, [&](const Index3& row) {
    const double y = static_cast<double>(row[1]) * units_per_cell;
    const double z = static_cast<double>(row[2]) * units_per_cell;
    const auto [area0, side0] = side_of(corners[1], corners[2], y, z);
    const auto [area1, side1] = side_of(corners[2], corners[0], y, z);
    const auto [area2, side2] = side_of(corners[0], corners[1], y, z);
    if (side0 == 0 || side0 != side1 || side0 != side2) return;
    const double x =
        corners[0][0] + (static_cast<double>(area1) * (corners[1][0] - corners[0][0]) +
                         static_cast<double>(area2) * (corners[2][0] - corners[0][0])) /
                            static_cast<double>(area0 + area1 + area2);
    crossings.push_back({box.offset_of(row), first_cell_from(x), side0});
  });
}

// After Moeller and Trumbore, and a little generous so that no segment slips between two triangles.
std::optional<double> intersect(const Triangle& corners, const Vector3& from,
                                const Vector3& along) {
  constexpr double slack = 1e-7;
  const Vector3 side1 = minus(corners[1], corners[0]);
  const Vector3 side2 = minus(corners[2], corners[0]);
  const Vector3 lever = cross(along, side2);
  const double volume = dot(side1, lever);
  if (volume * volume <= 1e-18 * dot(side1, side1) * dot(side2, side2) * dot(along, along))
    return std::nullopt;
  const Vector3 arm = minus(from, corners[0]);
  const Vector3 turn = cross(arm, side1);
  const double u = dot(arm, lever) / volume;
  const double v = dot(along, turn) / volume;
  const double fraction = dot(side2, turn) / volume;
  if (std::min({u, v, 1 - u - v, fraction, 1 - fraction}) < -slack) return std::nullopt;
  return std::clamp(fraction, 0.0, 1.0);
}

}  // namespace

Mesh::Mesh(std::vector<Triangle> triangles, const Grid& grid)
    : grid_(grid), triangles_(std::move(triangles)) {
  std::vector<Block> blocks;
  blocks.reserve(triangles_.size());
  for (Triangle& triangle : triangles_) {
    for (Vector3& corner : triangle) {
      corner = to_units(corner);
      for (double& part : corner) part = std::round(part);
    }
    blocks.push_back(bounds_of(triangle));
  }
  edges_ = survey_edges(triangles_);
  edges_.open_corner = from_units(edges_.open_corner);
  tree_ = BlockTree(blocks);
}

bool Mesh::is_in_reach(const Block& bounds, const Grid& grid) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
    return std::max(bounds.high[axis] - grid.origin[axis], grid.origin[axis] - bounds.low[axis]) <
           reach * grid.spacing[axis];
  });
}

std::vector<Triangle> Mesh::triangles() const {
  std::vector<Triangle> placed = triangles_;
  for (Triangle& triangle : placed) {
    for (Vector3& corner : triangle) corner = from_units(corner);
  }
  return placed;
}

Vector3 Mesh::to_units(const Vector3& point) const {
  Vector3 units = minus(point, grid_.centre(Index3{}));
  for (int axis = 0; axis < 3; ++axis) units[axis] *= units_per_cell / grid_.spacing[axis];
  return units;
}

Vector3 Mesh::from_units(const Vector3& point) const {
  Vector3 position = grid_.centre(Index3{});
  for (int axis = 0; axis < 3; ++axis)
    position[axis] += point[axis] * grid_.spacing[axis] / units_per_cell;
  return position;
}

void Mesh::visit_inside(const Box& box, const std::function<void(const Index3&)>& visit) const {
  std::vector<Crossing> crossings;
  for (const Triangle& triangle : triangles_) add_crossings(triangle, box, crossings);
  std::ranges::sort(crossings, {},
                    [](const Crossing& at) { return std::pair(at.row, at.first_cell_beyond); });

  // Counting directions unites solids that overlap. If some triangles are flipped, only the
  // parity means anything. Each row ends outside, so the count needs no reset.
  int depth = 0;
  for (std::size_t k = 0; k + 1 < crossings.size(); ++k) {
    depth += crossings[k].direction;
    if ((edges_.is_oriented ? depth : depth % 2) == 0) continue;
    Index3 cell = box.cell_at(crossings[k].row);
    const std::int64_t end = std::min(box.high[0], crossings[k + 1].first_cell_beyond);
    for (cell[0] = std::max(box.low[0], crossings[k].first_cell_beyond); cell[0] < end; ++cell[0])
      visit(cell);
  }
}

std::optional<double> Mesh::hit(const Vector3& from, const Vector3& to,
                                const std::function<bool(const Triangle&)>& accept) const {
  std::optional<double> first;
  tree_.visit_near(around_segment(from, to, 0.5), [&](std::size_t number) {
    const auto fraction = intersect(triangles_[number], from, minus(to, from));
    if (fraction && *fraction < first.value_or(2) && accept(triangles_[number])) first = fraction;
  });
  return first;
}

std::optional<double> Mesh::first_hit(const Vector3& from, const Vector3& to) const {
  return hit(to_units(from), to_units(to), [](const Triangle& /*any*/) { return true; });
}

std::optional<ThinPart> Mesh::thin_part() const {
  if (!edges_.is_oriented) return std::nullopt;
  double area = 0;
  double volume = 0;
  for (const Triangle& triangle : triangles_) {
    area += norm(normal_of(triangle));
    volume += dot(normal_of(triangle), triangle[0]);
  }
  // Looks inwards from evenly spread triangles, for a surface that faces the other way.
  constexpr int samples = 20000;
  ThinPart thin{0, {}};
  double passed = 0;
  for (const Triangle& triangle : triangles_) {
    const Vector3 normal = normal_of(triangle);
    const double before = std::exchange(passed, passed + samples * norm(normal) / area);
    const double weight = std::floor(passed) - std::floor(before);
    if (weight == 0) continue;
    const Vector3 middle = times(plus(triangle[0], plus(triangle[1], triangle[2])), 1.0 / 3);
    const Vector3 inwards =
        times(normal, (volume > 0 ? -0.99 : 0.99) * units_per_cell / norm(normal));
    const auto faces_back = [&](const Triangle& other) {
      return dot(normal_of(other), normal) < -0.7 * norm(normal_of(other)) * norm(normal);
    };
    const Vector3 start = plus(middle, times(inwards, 1e-3));  // past the face of a touching solid
    if (hit(start, plus(middle, inwards), faces_back))
      thin = {thin.share_of_area + weight / samples, from_units(middle)};
  }
  return thin.share_of_area > 0 ? std::optional(thin) : std::nullopt;
}

}  // namespace kernos::geometry
