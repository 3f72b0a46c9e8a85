// The moving bodies as the kernels take them, in lattice units, with cell (0, 0, 0) at the origin.
#pragma once

#include "kernos/lbm/moving/skin.hpp"

namespace kernos::lbm {

// From a body's centre of mass, before it has turned.
using Arm = std::array<float, 3>;

// One on the surface holds the fluid to the body. One inside only watches the fluid there.
struct Marker {
  Arm arm;
  int part;
  bool is_inside;
};

// The markers whose sums one thread takes.
struct Chunk {
  int begin, end;
};

struct Facet {
  Arm at;
  Arm normal;
};

// Facets that lie close together, for contacts. A ball is one patch without any.
struct Patch {
  int part;  // or -1 for the bodies at rest
  int begin, end;
  Vector3 centre;
  double radius;
};

// A moving body, or one ball of a free list.
struct Part {
  int body = 0;
  double density = 0;  // over the fluid's; 0 if it follows formulas
  double volume = 0;
  Matrix3 inertia{};  // of the fluid that it displaces
  Vector3 home{};     // of its centre of mass
  Vector3 pivot{};    // as an arm
  Matrix3 axes{};
  double reach = 0;
  bool is_ball = false;  // then that is its radius
  int first_chunk = 0, end_chunk = 0;
  int inner_markers = 0;
  // Around a free one that is no ball, where arms round to. Each has the nearest facet's number.
  Box voxels{};
  std::int64_t first_voxel = 0;

  KERNOS_INLINE bool is_free() const { return density > 0; }
};

struct MovingParts {
  std::vector<Part> parts;
  std::vector<geometry::Shape> shapes;  // of each, standing where the deck has put it
  std::vector<Marker> markers;
  std::vector<Chunk> chunks;
  std::int64_t most_cells = 0;  // that the markers can reach at once

  // Empty if nothing is free.
  std::vector<Facet> facets;
  std::vector<Patch> patches;
  std::vector<int> nearest_facets;  // -1 far from all

  MovingParts(const Settings& settings, const Obstacles& obstacles);

  std::int64_t surface_markers(int body) const;
  std::uint64_t fingerprint() const;
  std::int64_t device_bytes(const Grid& grid) const;
};

// Gives each part's label to the fluid cells of a box whose centres it holds now.
void paint_labels(const MovingParts& parts, std::span<const BodyMotion> motions, const Grid& grid,
                  const Box& box, std::span<std::uint8_t> labels);

constexpr Vector3 in_cells(const Grid& grid, const Vector3& point) {
  return times(minus(point, grid.centre(Index3{})), 1 / grid.spacing[0]);
}

}  // namespace kernos::lbm
