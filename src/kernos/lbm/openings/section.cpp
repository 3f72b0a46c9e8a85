#include "kernos/lbm/openings/section.hpp"

#include <numeric>
#include <utility>

#include "kernos/ranks/host_threads.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

// The face of the domain that the point lies beyond, or -1.
int face_passed(const Grid& grid, const Vector3& point) {
  for (int face = 0; face < 2 * grid.dimensions; ++face) {
    if ((point[axis_of(face)] > grid.face_position(face)) == is_high(face)) return face;
  }
  return -1;
}

double product_of(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

Section::Section(const Settings& settings, const Opening& opening) {
  const std::vector<Triangle> triangles =
      opening.place == Opening::Place::part
          ? settings.bodies[opening.body].shape.mesh()->triangles(opening.part)
          : std::vector<Triangle>{};
  lay_out(settings, opening, triangles);
  classify(settings, opening, triangles);
  area_ = node_area_ * static_cast<double>(std::ranges::count(nodes_, Node::open));
  speeds_.resize(nodes_.size());
  if (area_ > 0) solve();
}

void Section::lay_out(const Settings& settings, const Opening& opening,
                      const std::vector<Triangle>& triangles) {
  const Grid& grid = settings.grid;
  const Vector3& normal = opening.normal;
  int up = 2;
  for (int axis = 0; axis < 2 && grid.dimensions == 3; ++axis)
    up = std::abs(normal[axis]) < std::abs(normal[up]) ? axis : up;
  std::array<Vector3, 2> ways{};
  ways[1][up] = 1;
  ways[1] = normalised(minus(ways[1], times(normal, normal[up])));
  ways[0] = cross(ways[1], normal);

  corner_ = opening.centre;
  steps_[1] = ways[1];
  for (int k = 0; k + 1 < grid.dimensions; ++k) {
    double low = -opening.radius;
    double high = opening.radius;
    const auto reach = [&](const Vector3& point) {
      low = std::min(low, dot(minus(point, opening.centre), ways[k]));
      high = std::max(high, dot(minus(point, opening.centre), ways[k]));
    };
    for (const Triangle& triangle : triangles) std::ranges::for_each(triangle, reach);
    if (opening.place == Opening::Place::face) {
      std::ranges::for_each(std::array{opening.bounds.low, opening.bounds.high}, reach);
      for (int axis = 0; axis < 3; ++axis)
        wraps_[k] = wraps_[k] || (ways[k][axis] != 0 && grid.periodic[axis]);
    }
    // A whole number to a cell where that is affordable, so that voxels stay exact.
    const double cells = std::max(std::round((high - low) / grid.spacing[0]), 1.0);
    const double count =
        std::min(cells * std::ceil(160 / cells), grid.dimensions == 2 ? 4096.0 : 400.0);
    raster_.high[k] = std::llround(count) + 2;
    steps_[k] = times(ways[k], (high - low) / count);
    corner_ = plus(corner_, minus(times(ways[k], low), times(steps_[k], 0.5)));
    node_area_ *= (high - low) / count;
  }
}

std::array<double, 2> Section::raster_position(const Vector3& point) const {
  const Vector3 arm = minus(point, corner_);
  return {dot(arm, steps_[0]) / dot(steps_[0], steps_[0]),
          dot(arm, steps_[1]) / dot(steps_[1], steps_[1])};
}

Vector3 Section::point_of(std::int64_t node) const {
  const Vector3 index = as_vector(raster_.cell_at(node));
  return plus(corner_, plus(times(steps_[0], index[0]), times(steps_[1], index[1])));
}

// With a sign for each triangle's side, so that a fan over a rim that bends in comes out right.
std::vector<int> Section::cover(const std::vector<Triangle>& triangles) const {
  std::vector<int> layers(raster_.size());
  for (Triangle flat : triangles) {
    for (Vector3& point : flat) point = {raster_position(point)[0], raster_position(point)[1], 0};
    const auto [low, high] = geometry::bounds_of(flat);
    const Box near{{std::llround(low[0]), std::llround(low[1]), 0},
                   {std::llround(high[0]) + 1, std::llround(high[1]) + 1, 1}};
    visit_cells(overlap(near, raster_), [&](const Index3& node) {
      const Vector3 point = plus(as_vector(node), {1.3e-5, 0.7e-5, 0});
      int sides = 0;
      for (int k = 0; k < 3; ++k)
        sides += geometry::normal_of({flat[k], flat[(k + 1) % 3], point})[2] > 0 ? 1 : -1;
      layers[raster_.offset_of(node)] += sides / 3;
    });
  }
  return layers;
}

void Section::classify(const Settings& settings, const Opening& opening,
                       const std::vector<Triangle>& triangles) {
  const Grid& grid = settings.grid;
  const std::vector<int> layers = cover(triangles);
  const auto node_at = [&](const Vector3& point) {
    if (const int face = face_passed(grid, point); face >= 0) {
      const FaceKind kind = settings.faces[face].kind;
      const bool is_free = kind == FaceKind::slip || kind == FaceKind::pressure;
      return is_free || !settings.is_boundary(face) ? Node::absent : Node::wall;
    }
    for (int body = 0; body < std::ssize(settings.bodies); ++body) {
      if (body != opening.body && geometry::holds(settings.bodies[body].shape, grid, point))
        return Node::wall;
    }
    return Node::open;
  };
  // A disc on a wall may be sunk into it a little, so the fluid a cell further in counts too. Each
  // rank answers for its own cells.
  std::array<std::vector<Node>, 2> found;
  for (int k = 0; k < (opening.place == Opening::Place::face ? 1 : 2); ++k) {
    found[k].resize(raster_.size());
    in_parallel(raster_.size(), [&](std::int64_t node) {
      const Vector3 foot = point_of(node);
      const bool is_within = opening.place == Opening::Place::disc
                                 ? norm(minus(foot, opening.centre)) < opening.radius
                                 : opening.place == Opening::Place::face || layers[node] != 0;
      const Vector3 point =
          plus(foot, times(opening.normal, (k == 0 ? 0.01 : 1) * grid.spacing[0]));
      if (is_within && grid.owned.contains(grid.cell_of(point))) found[k][node] = node_at(point);
    });
    ranks::merge(std::as_writable_bytes(std::span(found[k])));
  }
  nodes_ = found[0];
  for (std::size_t node = 0; node < found[1].size(); ++node) {
    if (found[1][node] == Node::open) nodes_[node] = Node::open;
  }
}

// A wall lies half-way between two nodes. The slight drag on all gives a uniform flow where there
// is no wall.
std::vector<double> Section::friction_of(const std::vector<double>& speeds) const {
  std::vector<double> friction(speeds.size());
  visit_cells(raster_, [&](const Index3& here) {
    const std::int64_t node = raster_.offset_of(here);
    if (nodes_[node] != Node::open) return;
    friction[node] = 1e-8 * speeds[node];
    for (int face = 0; face < 4; ++face) {
      const int k = axis_of(face);
      Index3 there = step_along(here, k, is_high(face) ? 1 : -1);
      if (wraps_[k]) there[k] = (there[k] + raster_.high[k] - 3) % (raster_.high[k] - 2) + 1;
      if (!raster_.contains(there)) continue;
      const std::int64_t other = raster_.offset_of(there);
      if (nodes_[other] == Node::absent) continue;
      const double beyond = nodes_[other] == Node::open ? speeds[other] : -speeds[node];
      friction[node] +=
          (speeds[node] - beyond) * dot(steps_[0], steps_[0]) / dot(steps_[k], steps_[k]);
    }
  });
  return friction;
}

// By conjugate gradients.
void Section::solve() {
  std::vector<double> residual(nodes_.size());
  for (std::size_t k = 0; k < nodes_.size(); ++k) residual[k] = nodes_[k] == Node::open ? 1 : 0;
  std::vector<double> way = residual;
  double squares = product_of(residual, residual);
  const double goal = 1e-10 * squares;
  for (int iteration = 0; iteration < 10'000 && squares > goal; ++iteration) {
    const std::vector<double> pull = friction_of(way);
    const double length = squares / product_of(way, pull);
    for (std::size_t k = 0; k < way.size(); ++k) {
      speeds_[k] += length * way[k];
      residual[k] -= length * pull[k];
    }
    const double before = std::exchange(squares, product_of(residual, residual));
    for (std::size_t k = 0; k < way.size(); ++k) way[k] = residual[k] + squares / before * way[k];
  }
  const double flow = node_area_ * std::accumulate(speeds_.begin(), speeds_.end(), 0.0);
  for (double& speed : speeds_) speed /= flow;
  conductance_ = flow * dot(steps_[0], steps_[0]);
  top_speed_ = std::ranges::max(speeds_);
}

double Section::speed_at(const Vector3& point) const {
  const std::array<double, 2> at = raster_position(point);
  double sum = 0;
  double weights = 0;
  visit_cells({{}, {2, 2, 1}}, [&](Index3 node) {
    double weight = 1;
    for (int k = 0; k < 2; ++k) {
      const double place = std::clamp(at[k], 0.0, static_cast<double>(raster_.high[k] - 1));
      node[k] += static_cast<std::int64_t>(place);
      weight *= 1 - std::abs(place - static_cast<double>(node[k]));
    }
    if (!raster_.contains(node) || nodes_[raster_.offset_of(node)] == Node::absent) return;
    sum += weight * speeds_[raster_.offset_of(node)];
    weights += weight;
  });
  return weights > 0 ? sum / weights : 0;
}

}  // namespace kernos::lbm
