// Which cells a mesh encloses.
#pragma once

#include "kernos/geometry/meshes/triangle_tree.hpp"

namespace kernos::geometry {

using VisitCell = std::function<void(const Index3&)>;

// For a closed mesh whose triangles face one way: exactly, from where rows of cells cross it.
void visit_inside_closed(const TriangleTree& mesh, const Box& box, const VisitCell& visit);

// The generalised winding number (Jacobson, Kavan and Sorkine-Hornung, 2013): the share of all
// directions in which a point sees the back of the surface. It passes 1/2 where a person would
// put the lid on a hole. Far triangles count together, as dipoles (Barill and others, 2018).
class Winding {
 public:
  Winding() = default;
  explicit Winding(const TriangleTree& mesh);

  // These take the same mesh.
  double at(const TriangleTree& mesh, const Vector3& point) const;
  bool is_inside(const TriangleTree& mesh, const Vector3& point) const;
  void visit_inside(const TriangleTree& mesh, const Box& box, const Box& domain,
                    const VisitCell& visit) const;

 private:
  struct Dipole {
    Vector3 centre;
    Vector3 moment;  // the sum of the areas, as vectors
    double area;
    double radius;
  };

  // Triangles that are further away than that many times their own spread count together.
  double sum(const TriangleTree& mesh, const Vector3& point, double distance) const;

  std::vector<Dipole> dipoles_;  // by the tree's nodes
};

}  // namespace kernos::geometry
