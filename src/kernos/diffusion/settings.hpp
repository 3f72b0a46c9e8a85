// A diffusion problem, in the user's units.
#pragma once

#include <optional>

#include "kernos/core/formula.hpp"
#include "kernos/core/grid.hpp"
#include "kernos/core/precision.hpp"

namespace kernos::diffusion {

enum class FaceKind { flux, value };

// Ignored on a periodic axis.
struct Face {
  FaceKind kind = FaceKind::flux;
  Formula given;  // the value, or the flux into the domain

  bool is_closed() const { return kind == FaceKind::flux && given.is_zero(); }
};

// next = centre * value + the sum of each neighbour's value times its weight.
struct Weights {
  double centre = 1;
  std::array<double, face_count> neighbours{};
};

struct Settings {
  Grid grid;
  Precision precision = Precision::float64;
  Vector3 conductivity{1, 1, 1};  // the diffusivity when the capacity is 1
  double capacity = 1;
  double dt = 1;
  std::optional<Weights> raw_weights;  // replace the material
  Formula initial_value;
  std::array<Face, face_count> faces;

  // Whether anything crosses the face other than by wrapping around.
  bool is_driven(int face) const {
    return !grid.periodic[axis_of(face)] && !faces[face].is_closed();
  }
};

}  // namespace kernos::diffusion
