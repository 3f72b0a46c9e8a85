#pragma once

#include "kernos/core/grid.hpp"
#include "kernos/geometry/block_tree.hpp"

namespace kernos::geometry {

// Many spheres, which may overlap. One that crosses a periodic face comes back through the other.
class Packing {
 public:
  Packing(const std::vector<Sphere>& spheres, const Grid& grid);

  const std::vector<Sphere>& given() const { return given_; }
  // With their periodic images.
  const std::vector<Sphere>& spheres() const { return spheres_; }
  Block bounds() const { return tree_.bounds(); }

  void visit_near(const Block& query, const std::function<void(const Sphere&)>& visit) const {
    tree_.visit_near(query, [&](std::size_t number) { visit(spheres_[number]); });
  }

 private:
  std::vector<Sphere> given_, spheres_;
  BlockTree tree_;
};

}  // namespace kernos::geometry
