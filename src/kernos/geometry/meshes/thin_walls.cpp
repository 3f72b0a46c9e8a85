#include "kernos/geometry/meshes/thin_walls.hpp"

#include <utility>

#include "kernos/ranks/host_threads.hpp"

namespace kernos::geometry {
namespace {

using Numbers = TriangleTree::Numbers;

bool are_back_to_back(const Triangle& a, const Triangle& b) {
  return dot(normalised(normal_of(a)), normalised(normal_of(b))) < -0.7;
}

bool has_way_round(const TriangleTree& mesh, const Vector3& from, const Vector3& to) {
  for (const double reach : {0.5, 1.0}) {
    for (int k = 0; k < 27; ++k) {
      const Vector3 aside = as_vector(std::array{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1});
      const Vector3 turn = plus(between(from, to, 0.5), times(aside, reach * units_per_cell));
      if (!mesh.first_hit(from, turn) && !mesh.first_hit(turn, to)) return true;
    }
  }
  return false;
}

// A centre on a closed surface may be a hair inside here and outside by its label. The way out
// through that same side is no wall.
bool lies_on_side_of(const TriangleTree& mesh, const Vector3& centre, const Triangle& met) {
  bool is_on = false;
  mesh.visit_hits(minus(centre, times(off_centre({}), 2)), centre, [&](const Hit& hit) {
    is_on = is_on || !are_back_to_back(mesh.triangles[hit.triangle], met);
  });
  return is_on;
}

// The hits nearest to each end, if they belong to a wall.
std::optional<std::array<Hit, 2>> wall_between(const TriangleTree& mesh, const Numbers& near,
                                               const Vector3& from, const Vector3& to,
                                               const IsWall& is_wall, bool is_closed_solid) {
  const auto order = [](const Hit& hit) { return std::pair(hit.fraction, hit.triangle); };
  std::array<Hit, 2> ends{Hit{2, 0}, Hit{-1, 0}};
  std::array<bool, 2> meets_side{};
  for (const std::uint32_t number : near) {
    const auto fraction = intersect(mesh.triangles[number], from, minus(to, from));
    if (!fraction || !is_wall(number, between(from, to, *fraction))) continue;
    ends = {std::ranges::min(ends[0], {*fraction, number}, {}, order),
            std::ranges::max(ends[1], {*fraction, number}, {}, order)};
    meets_side[dot(normal_of(mesh.triangles[number]), minus(to, from)) > 0 ? 1 : 0] = true;
  }
  if (!meets_side[0] && !meets_side[1]) return std::nullopt;
  const Triangle& first = mesh.triangles[ends[0].triangle];
  if (is_closed_solid && meets_side[0] != meets_side[1] &&
      (lies_on_side_of(mesh, from, first) || lies_on_side_of(mesh, to, first)))
    return std::nullopt;
  const bool parts_them = meets_side[0] != meets_side[1] ||
                          are_back_to_back(first, mesh.triangles[ends[1].triangle]) ||
                          !has_way_round(mesh, from, to);
  return parts_them ? std::optional(ends) : std::nullopt;
}

void visit_near_surface(const TriangleTree& mesh, const Box& block, double reach,
                        const std::function<void(const Index3&, const Numbers&)>& visit) {
  mesh.subdivide(
      block, block, [&](const Box& /*any*/) { return reach; },
      [&](const Box& cells, const Numbers& near) {
        if (cells.size() == 1 && !near.empty()) visit(cells.low, near);
        return !near.empty();
      });
}

}  // namespace

std::vector<ThinWall> find_thin_walls(const TriangleTree& mesh, const Box& box,
                                      std::span<const std::array<int, 3>> directions,
                                      const std::function<bool(const Index3&, int)>& is_open,
                                      const IsWall& is_wall, bool is_closed_solid) {
  const std::vector<Box> blocks = blocks_over(box, box);
  std::vector<std::vector<ThinWall>> found(blocks.size());
  in_parallel(std::ssize(blocks), [&](std::int64_t k) {
    visit_near_surface(mesh, blocks[k], 1, [&](const Index3& cell, const Numbers& near) {
      for (int i = 0; i < std::ssize(directions); ++i) {
        const Index3 other = shifted(cell, {directions[i][0], directions[i][1], directions[i][2]});
        if (other == cell || !is_open(cell, i)) continue;
        // Both cells do the same sums, and so agree.
        const auto ends = wall_between(mesh, near, off_centre(std::min(cell, other)),
                                       off_centre(std::max(cell, other)), is_wall, is_closed_solid);
        if (!ends) continue;
        const auto [first, last] = *ends;
        found[k].push_back({cell, i, cell < other ? first : Hit{1 - last.fraction, last.triangle}});
      }
    });
  });
  std::vector<ThinWall> walls;
  for (const std::vector<ThinWall>& some : found)
    walls.insert(walls.end(), some.begin(), some.end());
  return walls;
}

void visit_layer(const TriangleTree& mesh, const Box& box, int dimensions,
                 const std::function<void(const Index3&)>& visit) {
  for (const Box& block : blocks_over(box, box)) {
    visit_near_surface(mesh, block, 0.5, [&](const Index3& cell, const Numbers& near) {
      for (int axis = 0; axis < dimensions; ++axis) {
        Vector3 across{};
        across[axis] = units_per_cell;
        const Vector3 from = minus(off_centre(cell), times(across, 0.5));
        const auto is_met = [&](std::uint32_t number) {
          return intersect(mesh.triangles[number], from, across).has_value();
        };
        if (std::ranges::any_of(near, is_met)) return visit(cell);
      }
    });
  }
}

ThinPart measure_thin_part(const TriangleTree& mesh) {
  double area = 0;
  double volume = 0;
  for (const Triangle& triangle : mesh.triangles) {
    area += norm(normal_of(triangle));
    volume += dot(normal_of(triangle), triangle[0]);
  }
  // Looks inwards from evenly spread triangles, for a surface that faces the other way.
  constexpr int samples = 20000;
  ThinPart thin{0, {}};
  double passed = 0;
  for (const Triangle& triangle : mesh.triangles) {
    const Vector3 normal = normal_of(triangle);
    const double before = std::exchange(passed, passed + samples * norm(normal) / area);
    const double weight = std::floor(passed) - std::floor(before);
    if (weight == 0) continue;
    const Vector3 middle = middle_of(triangle);
    const Vector3 inwards = times(normalised(normal), (volume > 0 ? -0.99 : 0.99) * units_per_cell);
    bool is_thin = false;
    // It starts past the face of a solid that touches this one.
    mesh.visit_hits(plus(middle, times(inwards, 1e-3)), plus(middle, inwards), [&](const Hit& hit) {
      is_thin = is_thin || are_back_to_back(triangle, mesh.triangles[hit.triangle]);
    });
    if (is_thin) thin = {thin.share_of_area + weight / samples, middle};
  }
  return thin;
}

}  // namespace kernos::geometry
