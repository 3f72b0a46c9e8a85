// The periodic images of a cell, in the basis that makes the nearest one easy to find.
#pragma once

#include <optional>

#include "kernos/core/frame.hpp"

namespace kernos::pairs {

struct Lattice {
  // The first `rank` are Minkowski-reduced periods. The rest are unit normals to them.
  std::array<Vector3, 3> basis{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  std::array<Vector3, 3> duals = basis;
  int rank = 0;

  // A length, an area or a volume, by the rank.
  double volume() const;

  // Up to this distance a pair has at most one image.
  double unique_range() const;

  // No pair has more.
  double images_within(double distance) const;

  // Between a period's two faces.
  double width(int axis) const;

  // The shortest image of a difference.
  Vector3 nearest_image(const Vector3& apart) const;

  // The period along each axis, or 0, if all lie along axes.
  std::optional<Vector3> box_lengths() const;
};

// Empty if the periodic vectors are degenerate.
std::optional<Lattice> lattice_of(const Cell& cell);

}  // namespace kernos::pairs
