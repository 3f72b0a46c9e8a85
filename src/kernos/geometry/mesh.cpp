#include "kernos/geometry/mesh.hpp"

#include "kernos/geometry/meshes/repair.hpp"

namespace kernos::geometry {
namespace {

// As when every face is written from both sides.
bool has_no_volume(const std::vector<Triangle>& triangles) {
  double net = 0;
  double gross = 0;
  for (const Triangle& triangle : triangles) {
    const double cone = dot(normal_of(triangle), minus(triangle[0], triangles[0][0]));
    net += cone;
    gross += std::abs(cone);
  }
  return std::abs(net) <= 1e-12 * gross;
}

}  // namespace

Mesh::Mesh(Facets facets, const Grid& grid, Filling filling)
    : grid_(grid),
      filling_(filling),
      parts_(std::move(facets.parts)),
      part_names_(std::move(facets.part_names)) {
  round(facets.triangles);
  edges_ = survey_edges(facets.triangles);
  edges_.open_corner = from_units(edges_.open_corner);
  if (edges_.is_oriented && !has_no_volume(facets.triangles)) {
    surface_ = TriangleTree(std::move(facets.triangles));
  } else {
    repair(std::move(facets.triangles));
  }
  winding_ = Winding(surface_);
  findings_.kept = std::ssize(parts_);
  // The end of a branch that sticks into its trunk is no hole.
  std::erase_if(findings_.open.rims, [&](const Rim& rim) {
    return filling == Filling::solid && std::abs(winding_.at(surface_, to_units(rim.centre))) > 1.2;
  });
}

void Mesh::round(std::vector<Triangle>& triangles) const {
  for (Triangle& triangle : triangles) {
    for (Vector3& corner : triangle) {
      corner = to_units(corner);
      for (double& part : corner) part = std::round(part);
    }
  }
}

void Mesh::repair(std::vector<Triangle> triangles) {
  findings_.repeated = remove_repeats(triangles, parts_);
  surface_ = TriangleTree(std::move(triangles));
  findings_.flipped = orient(surface_, edges_.open_edges == 0);
  findings_.open = find_open_edges(surface_);
  is_closed_ = findings_.open.count == 0;
  for (Rim& rim : findings_.open.rims) {
    for (Edge& edge : rim.edges) edge = {from_units(edge[0]), from_units(edge[1])};
    rim = Rim(rim.edges);
  }
}

Mesh Mesh::with_lids(std::span<const int> rims) const {
  Mesh closer = *this;
  std::vector<Triangle> all = surface_.triangles;
  for (const int rim : rims) {
    std::vector<Triangle> lid = findings_.open.rims[rim].lid();
    round(lid);
    all.insert(all.end(), lid.begin(), lid.end());
    closer.parts_.resize(all.size(), static_cast<int>(closer.part_names_.size()));
    closer.part_names_.emplace_back();
  }
  closer.is_closed_ = survey_edges(all).is_oriented;
  closer.surface_ = TriangleTree(std::move(all));
  closer.winding_ = Winding(closer.surface_);
  return closer;
}

bool Mesh::is_in_reach(const Block& bounds, const Grid& grid) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
    return std::max(bounds.high[axis] - grid.origin[axis], grid.origin[axis] - bounds.low[axis]) <
           reach * grid.spacing[axis];
  });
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

std::vector<Triangle> Mesh::triangles(std::optional<int> part) const {
  std::vector<Triangle> placed;
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    if (part && parts_[k] != *part) continue;
    const auto& [a, b, c] = surface_.triangles[k];
    placed.push_back({from_units(a), from_units(b), from_units(c)});
  }
  return placed;
}

Block Mesh::bounds() const {
  return {from_units(surface_.tree.bounds().low), from_units(surface_.tree.bounds().high)};
}

void Mesh::visit_inside(const Box& box, const VisitCell& visit) const {
  if (filling_ == Filling::layer) return visit_layer(surface_, box, grid_.dimensions, visit);
  if (filling_ == Filling::sheet) return;
  if (is_closed_) return visit_inside_closed(surface_, box, visit);
  winding_.visit_inside(surface_, box, grid_.domain(), visit);
}

bool Mesh::encloses(const Vector3& point) const {
  return filling_ == Filling::solid &&
         winding_.is_inside(surface_, plus(to_units(point), off_centre({})));
}

bool Mesh::may_touch(const Block& block) const {
  const Block query{to_units(block.low), to_units(block.high)};
  bool is_touched = false;
  surface_.tree.descend(
      [&](std::size_t /*node*/, const Block& bounds) { return !is_touched && meet(bounds, query); },
      [&](std::size_t number) {
        is_touched = is_touched || geometry::may_touch(surface_.triangles[number], query);
      });
  return is_touched;
}

void Mesh::visit_triangles(const Block& block,
                           const std::function<void(const Triangle&)>& visit) const {
  const Block query{to_units(block.low), to_units(block.high)};
  surface_.tree.visit_near(query, [&](std::size_t number) {
    const auto& [a, b, c] = surface_.triangles[number];
    if (geometry::may_touch({a, b, c}, query)) visit({from_units(a), from_units(b), from_units(c)});
  });
}

Wall Mesh::wall_of(const Hit& hit) const {
  Vector3 normal = normal_of(surface_.triangles[hit.triangle]);
  for (int axis = 0; axis < 3; ++axis) normal[axis] /= grid_.spacing[axis];
  return {hit.fraction, normalised(normal), parts_[hit.triangle]};
}

// Beside a lone baffle the number falls to 1/2, and beside the end of a branch to 3/4.
bool Mesh::is_buried(std::uint32_t triangle, const Vector3& point) const {
  const Vector3 aside = times(normalised(normal_of(surface_.triangles[triangle])), 2);
  return std::abs(winding_.at(surface_, plus(point, aside))) > 0.65 &&
         std::abs(winding_.at(surface_, minus(point, aside))) > 0.65;
}

std::optional<Wall> Mesh::first_wall(const Vector3& from, const Vector3& to) const {
  const std::optional<Hit> hit = surface_.first_hit(to_units(from), to_units(to));
  return hit ? std::optional(wall_of(*hit)) : std::nullopt;
}

std::optional<double> Mesh::first_hit(const Vector3& from, const Vector3& to) const {
  const std::optional<Hit> hit = surface_.first_hit(to_units(from), to_units(to));
  return hit ? std::optional(hit->fraction) : std::nullopt;
}

std::optional<ThinPart> Mesh::thin_part() const {
  if (filling_ != Filling::solid) return std::nullopt;
  const ThinPart thin = measure_thin_part(surface_);
  if (thin.share_of_area == 0) return std::nullopt;
  return ThinPart{thin.share_of_area, from_units(thin.near)};
}

}  // namespace kernos::geometry
