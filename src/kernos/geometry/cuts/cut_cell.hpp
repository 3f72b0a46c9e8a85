// A cell that surfaces divide into pieces. Positions are measured from its centre.
#pragma once

#include <vector>

#include "kernos/geometry/cuts/polygon.hpp"

namespace kernos::geometry {

inline constexpr int most_pieces = 12;

// The convex parts that planes cut a cell into, whatever lies in them.
struct Arrangement {
  struct Part {
    Sides sides = 0;
    double volume = 0;
    Vector3 centroid{};
  };
  struct Facet {
    int plane;
    std::array<int, 2> parts;  // below and above it
    Polygon::Measure measure;
  };

  std::vector<Plane> planes;
  std::vector<Part> parts;
  std::vector<Facet> facets;

  Arrangement(std::vector<Plane> cuts, const Vector3& spacing);

  // Or -1.
  int part_on(Sides sides) const;
};

// What one label fills of a cell and hangs together in it. So the two sides of a thin wall are two.
struct Piece {
  int label = 0;
  double volume = 1;  // as a share of the cell
  Vector3 centroid{};
};

// Where two pieces meet, in one cell or across a face.
struct Patch {
  std::array<int, 2> pieces{};
  double area = 0;  // over the cell's volume
  Vector3 centroid{};
  Vector3 normal{};  // from the first to the second
};

class CutCell {
 public:
  // With a label for each part. The first piece is the one at the centre, and has `label`. If there
  // is no such piece or there are too many, it fills the cell.
  CutCell(const Arrangement& arrangement, std::span<const int> labels, int label,
          const Vector3& spacing);

  const std::vector<Piece>& pieces() const { return pieces_; }
  const std::vector<Patch>& patches() const { return patches_; }
  bool is_overfull() const { return is_overfull_; }

  // Towards the next cell along the axis. The centroids are measured from this cell's centre.
  std::vector<Patch> patches_towards(const CutCell& next, int axis) const;
  // On a face of the domain. The second piece is always 0.
  std::vector<Patch> patches_on(int face) const;

 private:
  int piece_on(Sides sides) const;
  void add_patch(std::vector<Patch>& patches, std::array<int, 2> pieces, Polygon::Measure measure,
                 const Vector3& normal) const;

  const Arrangement* arrangement_;
  Vector3 spacing_;
  std::vector<int> pieces_of_parts_;
  std::vector<Piece> pieces_;
  std::vector<Patch> patches_;
  bool is_overfull_ = false;
};

}  // namespace kernos::geometry
