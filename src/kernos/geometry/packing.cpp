#include "kernos/geometry/packing.hpp"

namespace kernos::geometry {

Packing::Packing(const std::vector<Sphere>& spheres, const Grid& grid) : given_(spheres) {
  for (Sphere sphere : spheres) {
    // Links reach one cell beyond a face.
    const double reach = sphere.radius + std::ranges::max(grid.spacing);
    Box images{{}, {1, 1, 1}};
    for (int axis = 0; axis < 3; ++axis) {
      if (!grid.periodic[axis]) continue;
      const double period = grid.length(axis);
      double position = sphere.centre[axis] - grid.origin[axis];
      position -= period * std::floor(position / period);
      sphere.centre[axis] = grid.origin[axis] + position;
      // Further images lie further from every cell than one of these.
      images.low[axis] = position + reach > period ? -1 : 0;
      images.high[axis] = position - reach < 0 ? 2 : 1;
    }
    visit_cells(images, [&](const Index3& image) {
      Sphere& copy = spheres_.emplace_back(sphere);
      for (int axis = 0; axis < 3; ++axis) {
        copy.centre[axis] += static_cast<double>(image[axis]) * grid.length(axis);
      }
    });
  }
  std::vector<Block> blocks;
  blocks.reserve(spheres_.size());
  for (const Sphere& sphere : spheres_) blocks.push_back(bounds_of(sphere));
  tree_ = BlockTree(blocks);
}

}  // namespace kernos::geometry
