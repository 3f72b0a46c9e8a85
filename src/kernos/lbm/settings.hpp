// A flow problem, in the user's units.
#pragma once

#include <functional>
#include <vector>

#include "kernos/core/formula.hpp"
#include "kernos/core/grid.hpp"
#include "kernos/core/precision.hpp"
#include "kernos/geometry/shape.hpp"
#include "kernos/lbm/lattice.hpp"

namespace kernos::lbm {

enum class CollisionKind { bgk, trt };

enum class FaceKind { wall, velocity, pressure };

// Ignored on a periodic axis.
struct Face {
  FaceKind kind = FaceKind::wall;
  VectorFormula velocity;
  Formula pressure;

  bool is_still_wall() const {
    return kind == FaceKind::wall &&
           std::all_of(velocity.begin(), velocity.end(), std::mem_fn(&Formula::is_zero));
  }
  bool varies_in_time() const {
    return pressure.varies_in_time() ||
           std::any_of(velocity.begin(), velocity.end(), std::mem_fn(&Formula::varies_in_time));
  }
};

struct Settings {
  Grid grid;  // of cubic cells
  Precision precision = Precision::float64;
  LatticeKind lattice = LatticeKind::d3q19;
  CollisionKind collision = CollisionKind::trt;
  bool compressible = false;
  double tau = 1;
  double magic = 3.0 / 16;  // the product of TRT's two relaxation times, each less 1/2

  double density = 1;
  double viscosity = 1.0 / 6;
  Vector3 acceleration{};
  VectorFormula initial_velocity;

  std::array<Face, face_count> faces;
  std::vector<geometry::Shape> bodies;

  // Whether the face has a boundary condition at all.
  bool is_boundary(int face) const {
    return axis_of(face) < grid.dimensions && !grid.periodic[axis_of(face)];
  }
  bool is_driven(int face) const { return is_boundary(face) && !faces[face].is_still_wall(); }
};

}  // namespace kernos::lbm
