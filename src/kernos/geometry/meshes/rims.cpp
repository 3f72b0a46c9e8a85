#include "kernos/geometry/meshes/rims.hpp"

#include <map>
#include <numeric>

namespace kernos::geometry {
namespace {

constexpr double seam_width = units_per_cell / 20;

BlockTree tree_of(const std::vector<Edge>& edges) {
  std::vector<Block> blocks;
  blocks.reserve(edges.size());
  for (const Edge& edge : edges) blocks.push_back(around_segment(edge[0], edge[1], seam_width));
  return BlockTree(blocks);
}

// Whether `other` runs back past the middle of `edge`.
bool faces_across_seam(const Edge& edge, const Edge& other) {
  const Vector3 along = minus(other[1], other[0]);
  if (dot(normalised(minus(edge[1], edge[0])), normalised(along)) > -0.9) return false;
  const Vector3 middle = between(edge[0], edge[1], 0.5);
  const double fraction = dot(minus(middle, other[0]), along) / dot(along, along);
  return norm(minus(middle, between(other[0], other[1], std::clamp(fraction, 0.0, 1.0)))) <
         seam_width;
}

std::vector<Edge> without_seams(const std::vector<Edge>& edges) {
  const BlockTree tree = tree_of(edges);
  std::vector<Edge> kept;
  std::ranges::copy_if(edges, std::back_inserter(kept), [&](const Edge& edge) {
    const Vector3 middle = between(edge[0], edge[1], 0.5);
    bool is_seam = false;
    tree.visit_near({middle, middle}, [&](std::size_t other) {
      is_seam = is_seam || faces_across_seam(edge, edges[other]);
    });
    return !is_seam;
  });
  return kept;
}

// Each edge joins those that begin where it ends.
std::map<std::size_t, std::vector<Edge>> loops_of(const std::vector<Edge>& edges) {
  std::vector<std::size_t> leaders(edges.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](std::size_t k) {
    while (leaders[k] != k) k = leaders[k] = leaders[leaders[k]];
    return k;
  };
  const BlockTree tree = tree_of(edges);
  for (std::size_t k = 0; k < edges.size(); ++k) {
    tree.visit_near({edges[k][1], edges[k][1]}, [&](std::size_t other) {
      if (norm(minus(edges[other][0], edges[k][1])) < seam_width)
        leaders[leader_of(other)] = leader_of(k);
    });
  }
  std::map<std::size_t, std::vector<Edge>> loops;
  for (std::size_t k = 0; k < edges.size(); ++k) loops[leader_of(k)].push_back(edges[k]);
  return loops;
}

}  // namespace

Rim::Rim(std::vector<Edge> border) : edges(std::move(border)) {
  for (const Edge& edge : edges)
    centre = plus(centre, times(edge[0], 1 / static_cast<double>(edges.size())));
  const std::vector<Triangle> fan = lid();
  for (const Triangle& triangle : fan) normal = plus(normal, normal_of(triangle));
  area = norm(normal) / 2;
  normal = normalised(normal);
  // From the mean of the corners to that of the area.
  for (const Triangle& triangle : area > 0 ? fan : std::vector<Triangle>{}) {
    centre = plus(centre, times(minus(middle_of(triangle), triangle[2]),
                                dot(normal_of(triangle), normal) / (2 * area)));
  }
}

std::vector<Triangle> Rim::lid() const {
  std::vector<Triangle> fan;
  fan.reserve(edges.size());
  for (const Edge& edge : edges) fan.push_back({edge[1], edge[0], centre});
  return fan;
}

OpenEdges find_open_edges(const TriangleTree& mesh) {
  std::vector<Edge> edges;
  visit_edges(mesh.triangles, [&](std::span<const EdgeUse> uses, int balance) {
    if (balance == 0) return;
    const std::uint32_t corner =
        std::ranges::find(uses, balance > 0 ? 1 : -1, &EdgeUse::direction)->corner;
    const Triangle& triangle = mesh.triangles[corner / 3];
    edges.push_back({triangle[corner % 3], triangle[(corner + 1) % 3]});
  });
  const std::vector<Edge> free = without_seams(edges);
  OpenEdges found{std::ssize(edges), std::ssize(edges) - std::ssize(free), {}};
  for (auto& [leader, loop] : loops_of(free)) {
    Rim rim(std::move(loop));
    if (rim.area >= units_per_cell * units_per_cell) found.rims.push_back(std::move(rim));
  }
  std::ranges::stable_sort(found.rims, std::greater{}, &Rim::area);
  return found;
}

}  // namespace kernos::geometry
