#include "kernos/geometry/meshes/triangle_tree.hpp"

namespace kernos::geometry {
namespace {

Block around_centres(const Box& cells, double reach) {
  return around_segment(off_centre(cells.low), off_centre(shifted(cells.high, {-1, -1, -1})),
                        reach * units_per_cell + 1);
}

}  // namespace

// A long triangle that follows no axis fills little of its bounds, so its plane counts too.
bool may_touch(const Triangle& triangle, const Block& block) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = std::minmax({triangle[0][axis], triangle[1][axis], triangle[2][axis]});
    if (high < block.low[axis] || low > block.high[axis]) return false;
  }
  const Vector3 normal = normal_of(triangle);
  return 2 * std::abs(dot(normal, minus(between(block.low, block.high, 0.5), triangle[0]))) <=
         dot({std::abs(normal[0]), std::abs(normal[1]), std::abs(normal[2])},
             minus(block.high, block.low));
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

TriangleTree::TriangleTree(std::vector<Triangle> list) : triangles(std::move(list)) {
  std::vector<Block> blocks;
  blocks.reserve(triangles.size());
  for (const Triangle& triangle : triangles) blocks.push_back(bounds_of(triangle));
  tree = BlockTree(blocks);
}

void TriangleTree::visit_hits(const Vector3& from, const Vector3& to,
                              const std::function<void(const Hit&)>& visit) const {
  tree.visit_near(around_segment(from, to, 0.5), [&](std::size_t number) {
    if (const auto fraction = intersect(triangles[number], from, minus(to, from)))
      visit({*fraction, static_cast<std::uint32_t>(number)});
  });
}

std::optional<Hit> TriangleTree::first_hit(const Vector3& from, const Vector3& to) const {
  std::optional<Hit> first;
  visit_hits(from, to, [&](const Hit& hit) {
    if (!first || hit.fraction < first->fraction) first = hit;
  });
  return first;
}

void TriangleTree::subdivide(const Box& block, const Box& wanted,
                             const std::function<double(const Box&)>& reach,
                             const std::function<bool(const Box&, const Numbers&)>& divides) const {
  const std::function<void(const Box&, const Numbers&)> enter = [&](const Box& cells,
                                                                    const Numbers& outer) {
    if (overlap(cells, wanted).size() == 0) return;
    const Block room = around_centres(cells, reach(cells));
    Numbers near;
    std::ranges::copy_if(outer, std::back_inserter(near),
                         [&](std::uint32_t number) { return may_touch(triangles[number], room); });
    if (!divides(cells, near) || cells.size() == 1) return;
    const Index3 extents = cells.extents();
    const auto axis = std::ranges::max_element(extents) - extents.begin();
    Box low = cells;
    Box high = cells;
    low.high[axis] = high.low[axis] = cells.low[axis] + extents[axis] / 2;
    enter(low, near);
    enter(high, near);
  };
  Numbers all;
  tree.visit_near(around_centres(block, reach(block)),
                  [&](std::size_t number) { all.push_back(static_cast<std::uint32_t>(number)); });
  enter(block, all);
}

std::vector<Box> blocks_over(const Box& wanted, const Box& whole) {
  constexpr std::int64_t side = 16;
  const Box inside = overlap(wanted, whole);
  Box numbers;
  for (int axis = 0; axis < 3 && inside.size() > 0; ++axis) {
    numbers.low[axis] = (inside.low[axis] - whole.low[axis]) / side;
    numbers.high[axis] = (inside.high[axis] - 1 - whole.low[axis]) / side + 1;
  }
  std::vector<Box> blocks;
  visit_cells(numbers, [&](const Index3& at) {
    const Index3 low = shifted(whole.low, {at[0] * side, at[1] * side, at[2] * side});
    blocks.push_back(overlap({low, shifted(low, {side, side, side})}, whole));
  });
  return blocks;
}

}  // namespace kernos::geometry
