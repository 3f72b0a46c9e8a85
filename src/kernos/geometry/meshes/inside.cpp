#include "kernos/geometry/meshes/inside.hpp"

#include <numbers>

namespace kernos::geometry {
namespace {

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

// A flat sheet comes as near to 1/2 as it likes, and encloses nothing.
constexpr double threshold = 0.5 + 1e-9;

// After Van Oosterom and Strackee.
double solid_angle(const Triangle& triangle, const Vector3& point) {
  const Vector3 a = minus(triangle[0], point);
  const Vector3 b = minus(triangle[1], point);
  const Vector3 c = minus(triangle[2], point);
  return 2 *
         std::atan2(dot(a, normal_of(triangle)), norm(a) * norm(b) * norm(c) + dot(a, b) * norm(c) +
                                                     dot(b, c) * norm(a) + dot(c, a) * norm(b));
}

}  // namespace

void visit_inside_closed(const TriangleTree& mesh, const Box& box, const VisitCell& visit) {
  std::vector<Crossing> crossings;
  for (const Triangle& triangle : mesh.triangles) add_crossings(triangle, box, crossings);
  std::ranges::sort(crossings, {},
                    [](const Crossing& at) { return std::pair(at.row, at.first_cell_beyond); });
  // Counting directions unites solids that overlap. Each row ends outside, so the count needs no
  // reset.
  int depth = 0;
  for (std::size_t k = 0; k + 1 < crossings.size(); ++k) {
    depth += crossings[k].direction;
    if (depth == 0) continue;
    Index3 cell = box.cell_at(crossings[k].row);
    const std::int64_t end = std::min(box.high[0], crossings[k + 1].first_cell_beyond);
    for (cell[0] = std::max(box.low[0], crossings[k].first_cell_beyond); cell[0] < end; ++cell[0])
      visit(cell);
  }
}

Winding::Winding(const TriangleTree& mesh)
    : dipoles_(mesh.tree.fold<Dipole>(
          [&](std::size_t number) {
            const Triangle& triangle = mesh.triangles[number];
            const Vector3 moment = times(normal_of(triangle), 0.5);
            Dipole own{middle_of(triangle), moment, norm(moment) + 1, 0};
            for (const Vector3& corner : triangle)
              own.radius = std::max(own.radius, norm(minus(corner, own.centre)));
            return own;
          },
          [](const Dipole& a, const Dipole& b) {
            const Vector3 centre = between(a.centre, b.centre, b.area / (a.area + b.area));
            return Dipole{centre, plus(a.moment, b.moment), a.area + b.area,
                          std::max(a.radius + norm(minus(a.centre, centre)),
                                   b.radius + norm(minus(b.centre, centre)))};
          })) {}

double Winding::sum(const TriangleTree& mesh, const Vector3& point, double distance) const {
  double angle = 0;
  mesh.tree.descend(
      [&](std::size_t node, const Block& /*bounds*/) {
        const Dipole& dipole = dipoles_[node];
        const Vector3 arm = minus(dipole.centre, point);
        const double squared = dot(arm, arm);
        if (squared <= distance * distance * dipole.radius * dipole.radius) return true;
        angle += dot(arm, dipole.moment) / (squared * std::sqrt(squared));
        return false;
      },
      [&](std::size_t number) { angle += solid_angle(mesh.triangles[number], point); });
  return angle / (4 * std::numbers::pi);
}

// Only near the lid of a hole do the last digits matter.
double Winding::at(const TriangleTree& mesh, const Vector3& point) const {
  const double rough = sum(mesh, point, 1.5);
  return std::abs(std::abs(rough) - 0.5) > 0.07 ? rough : sum(mesh, point, 5);
}

bool Winding::is_inside(const TriangleTree& mesh, const Vector3& point) const {
  return std::abs(at(mesh, point)) > threshold;
}

// Away from the surface the number is smooth, so a block's middle can speak for all of it.
void Winding::visit_inside(const TriangleTree& mesh, const Box& box, const Box& domain,
                           const VisitCell& visit) const {
  const auto reach = [](const Box& block) {
    return static_cast<double>(std::ranges::max(block.extents()) - 1) / 2;
  };
  const auto divides = [&](const Box& block, const TriangleTree::Numbers& near) {
    if (block.size() > 1 && !near.empty()) return true;
    const Vector3 middle =
        between(off_centre(block.low), off_centre(shifted(block.high, {-1, -1, -1})), 0.5);
    const double number = std::abs(block.size() > 1 ? sum(mesh, middle, 1.5) : at(mesh, middle));
    if (block.size() > 1 && std::abs(number - 0.5) < 0.3) return true;
    if (number > threshold) visit_cells(overlap(block, box), visit);
    return false;
  };
  for (const Box& block : blocks_over(box, domain)) mesh.subdivide(block, box, reach, divides);
}

}  // namespace kernos::geometry
